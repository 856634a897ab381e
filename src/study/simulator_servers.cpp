#include "study/simulator_servers.hpp"

#include "campaign/workspace.hpp"
#include "hosts/script.hpp"
#include "pool/pool.hpp"

namespace shoal::study {
namespace {

sites::SiteOptions site_for(const jobs::PoolOrder& order) {
  const auto& [host, program, resources, servers, most_servers] = order;
  if (host.scheduler == "xsub")
    throw InputError("servers cannot be started through xsub; name the host's scheduler");
  sites::SiteOptions site{.command = {"bash", "-c", program.command},
                          .threads = resources.omp_threads,
                          .scheduler = host.scheduler == "none" ? "local" : host.scheduler,
                          .host = host.ssh,
                          .parameters = resources.host_parameters,
                          .setup = host.setup};
  if (program.source_dir.empty()) return site;
  site.command.back().insert(0, fmt::format("export SHOAL_SOURCE_DIR={}; ", hosts::word(program.source_dir)));
  if (host.ssh.empty()) site.directory = program.source_dir;
  return site;
}

std::unique_ptr<Evaluator> start_servers(const jobs::PoolOrder& order, jobs::OnStarted on_started) {
  pool::PoolOptions options{.urls = order.program.call.value().urls, .idle_timeout = std::chrono::minutes(1)};
  if (options.urls.empty()) {
    options.site = site_for(order);
    options.min_servers = 1;
    options.max_servers = std::clamp<std::size_t>(order.most_servers, 1, pool::max_servers);
    options.servers = std::clamp<std::size_t>(order.servers, 1, *options.max_servers);
  }
  if (const auto limit = order.resources.time_limit)
    options.timeout = pool::duration_of(std::min(*limit, pool::max_seconds));
  return pool::begin_pool(std::move(options), std::move(on_started));
}

}  // namespace

std::shared_ptr<campaign::Workspace> open_workspace_with_pools(const std::filesystem::path& folder) {
  return std::make_shared<campaign::Workspace>(folder, jobs::make_runner, start_servers);
}

}  // namespace shoal::study
