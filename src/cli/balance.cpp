#include <memory>

#include "cli/commands.hpp"
#include "core/cores.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "http/url.hpp"
#include "pool/balancer.hpp"
#include "umbridge/server.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::vector<std::string> command;
  std::vector<std::string> urls;
  std::optional<std::int64_t> servers;
  std::optional<std::int64_t> threads;
  std::optional<std::int64_t> start_timeout;
  std::string port = std::to_string(umbridge::default_port);
  std::string scheduler = "local";
};

std::optional<std::size_t> count(std::string_view option, std::optional<std::int64_t> value,
                                 std::size_t most) {
  if (value && (*value < 1 || std::cmp_greater(*value, most))) {
    throw InputError("{} must be from 1 to {}, not {}", option, most, *value);
  }
  return value;
}

ExitStatus run(const Arguments& given) {
  if (lower_case(given.scheduler) != "local") {
    throw InputError("--scheduler {} is unknown; the choices are: local", given.scheduler);
  }
  if (given.command.empty() && (given.urls.empty() || given.servers || given.threads)) {
    throw InputError("give the server's command after --, or only --url for servers that already run");
  }
  const CoreShares shares = share_cores(count("--servers", given.servers, pool::max_servers),
                                        count("--threads", given.threads, 65'536));
  pool::PoolOptions options{
      .command = given.command, .servers = shares.servers, .threads = shares.threads, .urls = given.urls};
  if (const auto limit = count("--start-timeout", given.start_timeout, 1'000'000)) {
    options.start_timeout = std::chrono::seconds(*limit);
  }
  pool::balance(options, http::parse_port(given.port, "--port"));
  return success;
}

}  // namespace

void add_balance(Command program) {
  const Command command = program.subcommand("balance", "Offer many UM-Bridge servers as one");
  const auto given = std::make_shared<Arguments>();
  command.optional("command", given->command, "After --: starts one server, which listens on $PORT");
  command.optional("--servers", given->servers, "How many to start (default: as many as fill the cores)");
  command.optional("--threads", given->threads,
                   "Each one's OMP_NUM_THREADS (default: its share of the cores)");
  command.optional("--url", given->urls, "A server that already runs; may be repeated");
  command.optional("--port", given->port, "Where clients connect (default: 4242; 0 picks a free one)");
  command.optional("--scheduler", given->scheduler, "Where servers run: local");
  command.optional("--start-timeout", given->start_timeout,
                   "Seconds a server may take to start (default: 300)");
  command.on_run([given] { return run(*given); });
}

}  // namespace shoal::cli
