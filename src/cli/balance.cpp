#include <memory>

#include "cli/commands.hpp"
#include "cli/site_flags.hpp"
#include "core/cores.hpp"
#include "core/error.hpp"
#include "http/url.hpp"
#include "pool/balancer.hpp"
#include "umbridge/server.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::function<pool::SiteOptions()> site;
  std::vector<std::string> urls;
  std::optional<std::int64_t> servers;
  std::string port = std::to_string(umbridge::default_port);
};

ExitStatus run(const Arguments& given) {
  pool::PoolOptions options{.site = given.site(), .urls = given.urls};
  if (!options.site.starts_servers() && (given.urls.empty() || given.servers || options.site.threads)) {
    throw InputError("give the server's command after --, or only --url for servers that already run");
  }
  const auto servers = count("--servers", given.servers, pool::max_servers);
  options.servers = servers.value_or(1);
  if (options.site.is_local()) {
    const CoreShares shares = share_cores(servers, options.site.threads);
    options.servers = shares.servers;
    options.site.threads = shares.threads;
  }
  pool::balance(options, http::parse_port(given.port, "--port"));
  return success;
}

}  // namespace

void add_balance(Command program) {
  const Command command = program.subcommand("balance", "Offer many UM-Bridge servers as one");
  const auto given = std::make_shared<Arguments>();
  given->site = add_site_flags(command);
  command.optional("--servers", given->servers, "How many to start (default: as many as fill the cores)");
  command.optional("--url", given->urls, "A server that already runs; may be repeated");
  command.optional("--port", given->port, "Where clients connect (default: 4242; 0 picks a free one)");
  command.on_run([given] { return run(*given); });
}

}  // namespace shoal::cli
