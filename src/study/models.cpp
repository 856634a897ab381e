#include "study/models.hpp"

#include <algorithm>

#include "core/cores.hpp"
#include "core/error.hpp"
#include "pool/pool.hpp"
#include "study/progress_line.hpp"

namespace shoal::study {
namespace {

std::vector<Servers> distinct_servers(const ProblemFile& file) {
  std::vector<Servers> distinct;
  for (const LevelEntry& level : file.levels) {
    if (level.servers != Servers{} && std::ranges::find(distinct, level.servers) == distinct.end())
      distinct.push_back(level.servers);
  }
  return distinct;
}

pool::PoolOptions pool_options(const ProblemFile& file, const Servers& servers, std::size_t cores) {
  pool::PoolOptions options{.site = {.directory = file.path.parent_path()}, .urls = servers.urls};
  if (!servers.command.empty()) options.site.command = {"/bin/sh", "-c", servers.command};
  const CoreShares shares = share_cores(file.pool.servers, file.pool.threads, cores);
  options.servers = shares.servers;
  options.site.threads = shares.threads;
  options.notify = print_note;
  return options;
}

void check_sizes(const ProblemFile& file, const LevelEntry& level, const infer::Solved& solved) try {
  const ModelShape shape = solved.evaluator->shape(solved.model, solved.config);
  if (total(shape.inputs) != file.problem.prior.size()) {
    throw InputError("it takes {} numbers, but [parameters] has {}", total(shape.inputs),
                     file.problem.prior.size());
  }
  if (total(shape.outputs) != file.problem.likelihood.outputs()) {
    throw InputError("it returns {} numbers, but {}", total(shape.outputs),
                     file.problem.likelihood.has_data()
                         ? fmt::format("[data] has {} values", file.problem.likelihood.outputs())
                         : "a log-likelihood is one number");
  }
} catch (const InputError& error) {
  throw InputError("{}: model {}: {}", level.where, level.description, error.what());
}

}  // namespace

Models::Models(const ProblemFile& file) : problem_(file.problem) {
  const std::vector<Servers> distinct = distinct_servers(file);
  const auto local_pools =
      std::ranges::count_if(distinct, [](const Servers& servers) { return servers.urls.empty(); });
  for (const Servers& servers : distinct) {
    pools_.push_back(pool::start_pool(
        pool_options(file, servers, std::max<std::size_t>(1, allotted_cores() / std::max(local_pools, 1L)))));
  }

  for (std::size_t level = 0; level < file.levels.size(); ++level) {
    if (auto* solved = std::get_if<infer::Solved>(&problem_.levels[level].source)) {
      solved->evaluator =
          pools_[std::ranges::find(distinct, file.levels[level].servers) - distinct.begin()].get();
      check_sizes(file, file.levels[level], *solved);
    }
  }
}

}  // namespace shoal::study
