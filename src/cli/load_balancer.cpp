#include <algorithm>
#include <array>
#include <set>

#include "cli/access_flags.hpp"
#include "cli/activity.hpp"
#include "cli/commands.hpp"
#include "cli/site_flags.hpp"
#include "core/error.hpp"
#include "core/terminal.hpp"
#include "pool/balancer.hpp"
#include "umbridge/server.hpp"

namespace shoal::cli {
namespace {

constexpr const char* scripts = "slurm_scripts";
constexpr std::array<std::string_view, 12> known_options{
    "--port",          "--num-server", "--scheduler", "--delay-ms", "--idle-timeout", "--max-servers",
    "--start-timeout", "--trace",      "--listen",    "--allow",    "--help",         "-h"};

struct Arguments {
  std::string port = std::to_string(umbridge::default_port);
  std::optional<std::int64_t> servers;
  std::string scheduler;
  std::int64_t delay_ms = 0;
  std::int64_t idle_timeout = 0;
  std::int64_t max_servers = 100;
  std::int64_t start_timeout = 3600;
  std::string trace;
  http::Access access;
};

/// Those of slurm_scripts/job_<model>.sh.
std::set<std::string> models_with_scripts() {
  std::set<std::string> models;
  for (const auto& entry : std::filesystem::directory_iterator(scripts)) {
    const std::string stem = entry.path().stem();
    if (stem.starts_with("job_") && entry.path().extension() == ".sh") models.insert(stem.substr(4));
  }
  return models;
}

/// The balancer that submitted a job per request is known by its --scheduler. Here its pools grow and shrink.
std::vector<pool::PoolOptions> pools_from(const Arguments& given) {
  if (!given.scheduler.empty() && given.scheduler != "slurm") {
    throw InputError("--scheduler={} is not supported; use --scheduler=slurm with {}/job.sh", given.scheduler,
                     scripts);
  }
  pool::PoolOptions usual;
  usual.site.scheduler = "slurm";
  usual.site.job_script = std::filesystem::path(scripts) / "job.sh";
  usual.servers = count("--num-server", given.servers, pool::max_servers);
  if (!is_regular_file(usual.site.job_script)) {
    throw InputError("there is no {} in this folder", usual.site.job_script.string());
  }
  usual.site.start_timeout = std::chrono::seconds(*count("--start-timeout", given.start_timeout, 1'000'000));
  if (given.scheduler.empty() || given.servers) return {usual};

  usual.min_servers = 0;
  usual.max_servers = count("--max-servers", given.max_servers, pool::max_servers);
  const auto idle_seconds = *count("--idle-timeout", given.idle_timeout, 100'000'000, 0);
  usual.idle_timeout = std::chrono::seconds(idle_seconds == 0 ? 60 : idle_seconds);
  std::vector<pool::PoolOptions> pools;
  for (const std::string& model : models_with_scripts()) {
    pool::PoolOptions& own = pools.emplace_back(usual);
    own.site.job_script.replace_filename(fmt::format("job_{}.sh", model));
    own.name = model;
    own.models = {model};
  }
  if (!pools.empty()) usual.name = "job.sh";
  pools.push_back(usual);
  return pools;
}

}  // namespace

void add_load_balancer(Command program) {
  const Command command =
      program.subcommand("load-balancer", "Stand in for UM-Bridge's balancer, with its slurm_scripts/job.sh");
  const auto given = std::make_shared<Arguments>();
  command.optional("--port", given->port, "Where clients connect (default: 4242)");
  command.optional("--num-server", given->servers, "How many servers to keep (default: 1)");
  command.optional("--scheduler KIND", given->scheduler,
                   "Only slurm. Given without --num-server, servers come and go with the queue");
  command.optional("--max-servers", given->max_servers,
                   "The most servers of each job script, if they come and go (default: 100)");
  command.optional("--idle-timeout SECONDS", given->idle_timeout,
                   "How long such a server may idle (default: 60)");
  command.optional("--delay-ms", given->delay_ms, "Has no effect: submissions are at least 2 s apart");
  command.optional("--start-timeout SECONDS", given->start_timeout,
                   "How long a running script may take to write its URL (default: 3600)");
  command.optional("--trace FILE", given->trace,
                   "Append a line for each request to this file; see `shoal trace`");
  add_access_flags(command, given->access);
  command.on_run([given] {
    const std::vector<pool::PoolOptions> pools = pools_from(*given);
    const pool::BalancerOptions options{.port = http::parse_port(given->port, "--port"),
                                        .access = http::with_environment(given->access),
                                        .trace = given->trace};
    return run_as_activity("pool", "load-balancer", ".", [&] {
      pool::balance(pools, options);
      return success;
    });
  });
}

std::vector<char*> as_load_balancer(std::span<char*> arguments) {
  static char name[] = "load-balancer";
  std::vector<char*> kept{arguments[0], name};
  bool awaits_value = false;
  for (char* argument : arguments.subspan(1)) {
    const std::string_view text = argument;
    const std::string_view option = text.substr(0, text.find('='));
    const bool known =
        std::ranges::find(known_options, option) != known_options.end() && !text.ends_with('=');
    if (known || awaits_value) {
      kept.push_back(argument);
    } else {
      print_note(fmt::format("shoal: ignoring {}", text));
    }
    awaits_value = known && option == text;
  }
  return kept;
}

}  // namespace shoal::cli
