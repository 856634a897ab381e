#include "study/models.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/terminal.hpp"
#include "core/text.hpp"
#include "pool/pool.hpp"
#include "pool/pool_file.hpp"
#include "study/series.hpp"
#include "study/simulator_model.hpp"

namespace shoal::study {
namespace {

/// The first level that runs in the same pool as this one.
std::size_t first_sharing(const ProblemFile& file, std::size_t level) {
  if (file.levels[level].own_pool) return level;
  const auto shares = [&](const LevelEntry& other) {
    return !other.own_pool && other.servers == file.levels[level].servers;
  };
  return std::ranges::find_if(file.levels, shares) - file.levels.begin();
}

pool::PoolOptions pool_options(const ProblemFile& file, std::size_t level) {
  const LevelEntry& entry = file.levels[level];
  pool::PoolOptions options = entry.own_pool.value_or(file.pool);
  if (!entry.servers.command.empty()) options.site.command = pool::shell_command(entry.servers.command);
  options.urls = entry.servers.urls;
  options.name = fmt::format("level {}", level);
  options.notify = print_note;
  return options;
}

[[noreturn]] void blame(const LevelEntry& entry, const InputError& error) {
  throw InputError("{}: model {}: {}", entry.where, entry.description, error.what());
}

void check_sizes(const ProblemFile& file, std::size_t level, const infer::Solved& solved) try {
  const ModelShape shape = solved.evaluator->shape(solved.model, solved.config);
  if (total(shape.inputs) != file.problem.inputs(level)) {
    throw InputError("it takes {} numbers, but [parameters] has {}", total(shape.inputs),
                     file.problem.inputs(level));
  }
  if (!file.output_names.empty() && total(shape.outputs) != file.output_names.size()) {
    throw InputError("it returns {} numbers, but {}", total(shape.outputs),
                     file.problem.likelihood.has_data()
                         ? fmt::format("[data] has {} values", file.output_names.size())
                     : file.output_names.front() == "log-likelihood"
                         ? "a log-likelihood is one number"
                         : fmt::format("outputs has {}", counted(file.output_names.size(), "name")));
  }
} catch (const InputError& error) {
  blame(file.levels[level], error);
}

}  // namespace

Models::Models(const ProblemFile& file) : problem_(file.problem) {
  open_simulators(file);
  std::vector<pool::PoolOptions> options;
  std::vector<std::size_t> pool_of(file.levels.size());
  for (std::size_t level = 0; level < file.levels.size(); ++level) {
    if (file.levels[level].servers == Servers{} || !file.levels[level].servers.simulator.empty()) continue;
    const std::size_t first = first_sharing(file, level);
    pool_of[level] = first == level ? options.size() : pool_of[first];
    if (first == level) options.push_back(pool_options(file, level));
  }
  if (options.size() == 1) options.front().name.clear();
  pools_ = pool::start_pools(std::move(options), file.trace);

  for (std::size_t level = 0; level < file.levels.size(); ++level) {
    if (auto* solved = std::get_if<infer::Solved>(&problem_.levels[level].source)) {
      if (!solved->evaluator) solved->evaluator = pools_[pool_of[level]].get();
      check_sizes(file, level, *solved);
    }
  }
  check_series(file, problem_);
}

void Models::open_simulators(const ProblemFile& file) {
  std::map<std::string, std::shared_ptr<SimulatorRuns>> runs;
  std::map<std::pair<std::string, Sizes>, Evaluator*> models;
  for (std::size_t level = 0; level < file.levels.size(); ++level) try {
      const Servers& servers = file.levels[level].servers;
      if (servers.simulator.empty()) continue;
      if (!file.connect_to_owner) throw InputError("a simulator needs a workspace");
      Json::Object order = servers.order;
      order.emplace_back("simulator", servers.simulator);
      const std::string place = Json(order).dump();
      if (!runs.contains(place)) runs[place] = std::make_shared<SimulatorRuns>(file.connect_to_owner, order);
      const Sizes indices = file.problem.input_indices(level);
      Evaluator*& model = models[{place, indices}];
      if (!model) {
        std::vector<std::string> inputs;
        for (const std::size_t index : indices) inputs.push_back(file.parameter_names[index]);
        auto simulator =
            std::make_unique<SimulatorModel>(runs[place], inputs, SimulatorModel::Seeds::of_requests);
        for (const std::size_t index : indices) {
          const std::string& name = file.parameter_names[index];
          if (simulator->is_integer(name) && !file.problem.prior[index].is_whole())
            throw InputError("its parameter {} is an Integer; add integer = true to its prior", name);
        }
        model = simulators_.emplace_back(std::move(simulator)).get();
      }
      std::get<infer::Solved>(problem_.levels[level].source).evaluator = model;
    } catch (const InputError& error) {
      blame(file.levels[level], error);
    }
}

}  // namespace shoal::study
