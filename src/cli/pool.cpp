#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "pool/control.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::string balancer;
  std::string server;
  std::string pool;
};

ExitStatus change(std::string_view path, const Arguments& given) {
  Json::Object body{{"url", given.server}};
  if (!given.pool.empty()) body.emplace_back("pool", given.pool);
  pool::call_control(given.balancer, path, body);
  return success;
}

}  // namespace

void add_pool(Command program) {
  const Command command = program.subcommand("pool", "Change or inspect a running balancer");
  const auto given = std::make_shared<Arguments>();
  const auto subcommand = [&](const std::string& name, const std::string& help) {
    const Command added = command.subcommand(name, help);
    added.required("balancer", given->balancer, "The balancer's URL, as in http://localhost:4242");
    return added;
  };

  const Command join = subcommand("join", "Add a server that already runs");
  join.required("server", given->server, "The server's URL, as the balancer reaches it");
  join.optional("--pool NAME", given->pool, "Which pool, if there are several");
  join.on_run([given] { return change(pool::join_path, *given); });

  const Command leave = subcommand("leave", "Remove a server, and wait until it has finished its work");
  leave.required("server", given->server, "The server's URL, as it was given");
  leave.on_run([given] { return change(pool::leave_path, *given); });

  subcommand("status", "Print the queues and the servers as JSON").on_run([given] {
    fmt::print("{}", pool::call_control(given->balancer, pool::status_path).dump_indented());
    return success;
  });
}

}  // namespace shoal::cli
