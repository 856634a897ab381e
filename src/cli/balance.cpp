#include <memory>

#include "cli/access_flags.hpp"
#include "cli/activity.hpp"
#include "cli/commands.hpp"
#include "cli/form.hpp"
#include "cli/site_flags.hpp"
#include "core/error.hpp"
#include "http/url.hpp"
#include "pool/balancer.hpp"
#include "pool/pool_file.hpp"
#include "umbridge/server.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::function<sites::SiteOptions()> site;
  std::vector<std::string> urls;
  std::optional<std::int64_t> servers;
  std::optional<std::int64_t> min_servers;
  std::optional<std::int64_t> max_servers;
  std::optional<double> idle_timeout;
  std::optional<double> timeout;
  std::optional<std::int64_t> max_queue;
  std::optional<std::int64_t> max_queue_mib;
  bool empty = false;
  std::string pools;
  std::string port = std::to_string(umbridge::default_port);
  http::Access access;
  std::string trace;
};

std::optional<Clock::duration> duration(std::string_view option, std::optional<double> seconds) {
  if (!seconds) return std::nullopt;
  if (!(*seconds > 0 && *seconds <= pool::max_seconds)) {
    throw InputError("{} must be above 0 and at most {} seconds, not {}", option, pool::max_seconds,
                     *seconds);
  }
  return pool::duration_of(*seconds);
}

pool::PoolOptions pool_from_options(const Arguments& given) {
  pool::PoolOptions pool{.site = given.site(),
                         .servers = count("--servers", given.servers, pool::max_servers),
                         .min_servers = given.min_servers == 0
                                            ? 0
                                            : count("--min-servers", given.min_servers, pool::max_servers),
                         .max_servers = count("--max-servers", given.max_servers, pool::max_servers),
                         .urls = given.urls,
                         .timeout = duration("--timeout", given.timeout)};
  pool.idle_timeout = duration("--idle-timeout", given.idle_timeout).value_or(pool.idle_timeout);
  pool.max_queue = count("--max-queue", given.max_queue, 1'000'000'000).value_or(pool.max_queue);
  pool.max_queue_mib =
      count("--max-queue-mib", given.max_queue_mib, 1'000'000'000).value_or(pool.max_queue_mib);
  return pool;
}

std::vector<pool::PoolOptions> pools_from(const Arguments& given) {
  const pool::PoolOptions pool = pool_from_options(given);
  const bool wants_command = pool.site != sites::SiteOptions{} || given.servers || given.min_servers ||
                             given.max_servers || given.idle_timeout;
  if (!given.pools.empty()) {
    if (wants_command || !given.urls.empty() || given.empty || given.timeout || given.max_queue ||
        given.max_queue_mib) {
      throw InputError("with --pools, the file says everything about the servers and their queues");
    }
    return pool::read_pool_file(given.pools);
  }
  if (given.empty && (wants_command || !given.urls.empty())) throw InputError("--empty takes no servers");
  if (!pool.site.starts_servers() && (wants_command || (given.urls.empty() && !given.empty))) {
    throw InputError(
        "give the server's command after --, or only --url for servers that already run, or --empty for "
        "servers that will join");
  }
  return {pool};
}

/// Readers see it, so it is not the server's command, nor the folder, which may be the user's home.
std::string name_of(const Arguments& given) {
  return given.pools.empty() ? "pool" : "pool of " + std::filesystem::path(given.pools).filename().string();
}

ExitStatus run(const Arguments& given) {
  const std::vector<pool::PoolOptions> pools = pools_from(given);
  const pool::BalancerOptions options{.port = http::parse_port(given.port, "--port"),
                                      .access = http::with_environment(given.access),
                                      .trace = given.trace};
  return run_as_activity("pool", name_of(given), ".", [&] {
    pool::balance(pools, options);
    return success;
  });
}

}  // namespace

void add_balance(Command program) {
  const Command command = program.subcommand("balance", "Offer many UM-Bridge servers as one");
  const auto given = std::make_shared<Arguments>();
  command.optional("--servers", given->servers,
                   "How many servers to start (default: enough to fill the cores here; elsewhere 1)");
  command.optional("--min-servers", given->min_servers,
                   "Release idle servers down to this number (default: --servers)");
  command.optional("--max-servers", given->max_servers,
                   "Start more while requests wait, up to this number (default: --servers)");
  command.optional("--idle-timeout SECONDS", given->idle_timeout,
                   "How long a server may idle before it is released (default: 300)");
  given->site = add_site_flags(command);
  command.optional("--url URL", given->urls, "A server that already runs; may be repeated");
  command.flag("--empty", given->empty, "Start without servers, and wait for some to join");
  command.optional("--pools FILE", given->pools, "A TOML file of several pools, chosen by model or config");
  command.optional("--timeout SECONDS", given->timeout,
                   "How long a solve may take before it counts as hung (default: no limit)");
  command.optional("--max-queue", given->max_queue, "The most requests that may wait (default: 100000)");
  command.optional("--max-queue-mib", given->max_queue_mib,
                   "The most MiB that waiting requests may hold (default: 1024)");
  command.optional("--port", given->port, "Where clients connect (default: 4242; 0 picks a free one)");
  add_access_flags(command, given->access);
  command.optional("--trace FILE", given->trace,
                   "Append a line for each request to this file; see `shoal trace`");
  add_workspace_flag(command);
  add_activity_flag(command);
  command.footer(
      "It prints its URL once a server answers, and runs until Ctrl-C. For example:\n"
      "  shoal balance --servers 4 -- ./my-server\n"
      "  shoal balance --scheduler slurm --servers 50 --option=--time=2:00:00 -- ./my-server");
  command.on_run([given] { return run(*given); });
}

}  // namespace shoal::cli
