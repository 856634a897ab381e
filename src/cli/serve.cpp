#include <iostream>

#include "api/owner.hpp"
#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/form.hpp"
#include "core/printable.hpp"
#include "http/url.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::string port = "3000";
  std::string listen;
  std::string public_url;
  std::string access;
  bool read_only = false;
  bool is_public = false;
  bool on_demand = false;
};

api::Privilege privilege_in(const Arguments& given) {
  if (given.access.empty()) return given.read_only ? api::Privilege::read : api::Privilege::manage;
  if (given.read_only && given.access != "read") throw InputError("give either --read-only or --access");
  for (const auto privilege : {api::Privilege::read, api::Privilege::run, api::Privilege::manage}) {
    if (given.access == name_of(privilege)) return privilege;
  }
  throw InputError("--access must be read, run or manage");
}

api::Offer offer_in(const Arguments& given) {
  api::Offer offer{.port = http::parse_port(given.port, "--port"),
                   .privilege = privilege_in(given),
                   .listen = given.listen,
                   .public_url = given.public_url,
                   .is_public = given.is_public};
  if (offer.is_public && offer.privilege != api::Privilege::read)
    throw InputError("--public needs --read-only: without a token, anybody could run commands as you");
  if (const char* token = std::getenv("SHOAL_SERVE_TOKEN"); token && !offer.is_public) offer.token = token;
  return offer;
}

ExitStatus serve(const Arguments& given) {
  const api::Offer offer = offer_in(given);
  unsetenv("SHOAL_SERVE_TOKEN");  // Runs must not inherit it.
  if (given.on_demand) {
    api::serve_on_demand(chosen_workspace());
  } else if (offer.privilege == api::Privilege::read) {
    api::serve_read_only(chosen_workspace(), offer);
  } else {
    api::serve(chosen_workspace(), offer);
  }
  return success;
}

ExitStatus stop(Call& call) {
  const auto owner = api::stop_owner(chosen_workspace(), call.has("force"));
  call.print(Json::Object{{"stopped", owner.has_value()}}, [&](const Json&) {
    if (!owner) return fmt::print("No process owns {}.\n", printable_line(chosen_workspace().string()));
    fmt::print("{} process {} on {}. Jobs that are out go on, and the next command resumes the rest.\n",
               owner->is_here ? "Stopped" : "Took the workspace from", owner->pid, cell(owner->host));
  });
  return success;
}

ExitStatus settings(Call& call) {
  const bool tests = !call.take("test").is_null();
  if (call.has("webhook_url") && field(call.request, "webhook_url") == Json("-")) {
    std::string url;
    if (!(std::cin >> url)) throw InputError("stdin holds no URL");
    field(call.request, "webhook_url") = url;
  }
  const Json shown = call.send(call.request.empty() ? "show_settings" : "edit_settings");
  if (tests) call.owner().call("test_webhook", {});
  call.print(shown, [](const Json& reply) {
    for (const auto& [key, value] : reply.object()) fmt::print("{}: {}\n", key, cell(value));
  });
  return success;
}

}  // namespace

void add_serve(Command program) {
  const Command command =
      program.subcommand("serve", "Serve the workspace's web pages and API, and print their URL");
  const auto given = std::make_shared<Arguments>();
  add_workspace_flag(command);
  command.optional("--port", given->port, "Where browsers connect (default: 3000; 0 picks a free one)");
  command.flag("--read-only", given->read_only,
               "Change and execute nothing, and show no secrets; other commands go on working");
  command.flag("--public", given->is_public, "With --read-only: ask for no token");
  command.optional("--access LEVEL", given->access,
                   "What the URL allows: read, run (no edits of commands or hosts) or manage (default)");
  command.optional("--listen ADDRESS", given->listen,
                   "Listen on this address (default: 127.0.0.1; 0.0.0.0 for all)");
  command.optional("--public-url URL", given->public_url,
                   "What browsers call the server behind a proxy, such as https://lab.example/shoal");
  command.hidden().flag("--on-demand", given->on_demand, "How commands start an owner");
  command.on_run([given] { return serve(*given); });

  const Form stopping(program, "stop", "End the process that owns the workspace; this cancels no run");
  stopping.flag("--force", "Kill it; or, if it is on a machine that is gone, take the workspace from it");
  stopping.on_run(stop);

  const Form setting(program, "settings", "Show or change when and where notifications are sent");
  setting.text({"--notification-level", "N",
                "0: never; 1: when a simulator is done (default); 2: also a set; 3: also a run"});
  setting.text(
      {"--webhook-url", "URL", "A webhook as Slack's; - reads the URL from stdin, and '' removes it"});
  setting.text({"--public-url", "URL", "Where the webhook's links lead"});
  setting.flag("--test", "Send the webhook a message now");
  setting.on_run(settings);
}

}  // namespace shoal::cli
