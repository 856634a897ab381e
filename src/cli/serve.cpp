#include "api/owner.hpp"
#include "api/printable.hpp"
#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/form.hpp"
#include "http/url.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::string port = "3000";
  bool on_demand = false;
};

ExitStatus serve(const Arguments& given) {
  if (given.on_demand) {
    api::serve_on_demand(chosen_workspace());
  } else {
    api::serve(chosen_workspace(), http::parse_port(given.port, "--port"));
  }
  return success;
}

ExitStatus stop(Call& call) {
  const auto owner = api::stop_owner(chosen_workspace(), call.has("force"));
  call.print(Json::Object{{"stopped", owner.has_value()}}, [&](const Json&) {
    if (!owner) return fmt::print("No process owns {}.\n", api::printable_line(chosen_workspace().string()));
    fmt::print("{} process {} on {}. Jobs that are out go on, and the next command resumes the rest.\n",
               owner->is_here ? "Stopped" : "Took the workspace from", owner->pid, cell(owner->host));
  });
  return success;
}

}  // namespace

void add_serve(Command program) {
  const Command command =
      program.subcommand("serve", "Own the workspace in the foreground, and print its API's URL");
  const auto given = std::make_shared<Arguments>();
  add_workspace_flag(command);
  command.optional("--port", given->port, "On 127.0.0.1 (default 3000); 0 picks a free one");
  command.hidden().flag("--on-demand", given->on_demand, "How commands start an owner");
  command.on_run([given] { return serve(*given); });

  const Form stopping(program, "stop", "End the process that owns the workspace; this cancels no run");
  stopping.flag("--force", "Kill it; or, if it is on a machine that is gone, take the workspace from it");
  stopping.on_run(stop);
}

}  // namespace shoal::cli
