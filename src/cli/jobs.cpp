// The commands on runs and analyses.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/wait.hpp"
#include "core/text.hpp"

namespace shoal::cli {
namespace {

using Times = Command::Times;

std::string noun_of(const Call& call) {
  return call.has("analyzer") ? "analysis" : "run";
}

/// The route of an operation on what the call selects.
std::string route_of(const std::string& verb, const std::string& noun) {
  return verb + (noun == "run" ? "_runs" : "_analyses");
}

void add_targets(const Form& form, const std::string& noun) {
  form.list(
      {"targets", "NAME|ID",
       noun == "run" ? "A simulator's name, or ids of runs" : "An analyzer's name, or ids of analyses"});
  form.under("Which").text({"--simulator", "NAME", "Which simulator, if there are several"});
  if (noun != "run")
    form.under("Which").text({"--analyzer", "NAME", "Which analyzer, in place of the argument"});
  form.selection();
}

void read_job_targets(Call& call, const std::string& noun) {
  call.sort_targets(noun == "run" ? "simulator" : "analyzer");
}

ExitStatus change(Call& call, const std::string& verb, const std::string& noun, const std::string& key) {
  call.print(call.send(route_of(verb, noun)), [&](const Json& reply) {
    fmt::print("{} {}.\n", counted(reply.at(key).integer(), noun), key);
    if (const Json* left = reply.find("with_hosts"); left && left->integer() > 0) {
      fmt::print(
          "A host has taken {} already: `shoal cancel` those, and `shoal retry` them with these flags.\n",
          counted(left->integer(), noun));
    }
  });
  return success;
}

ExitStatus repeat(Call& call, const std::string& verb, const std::string& key) {
  read_job_targets(call, "run");
  const std::string noun = noun_of(call);
  return order_and_wait(call, route_of(verb, noun), [&](const Json& reply) {
    return fmt::format("{} to {}.", counted(reply.at(key).integer(), noun), verb);
  });
}

void print_jobs(const Json& page, const std::string& noun) {
  std::vector<Row> rows{
      {"id", "status", "host", "parameters", noun == "run" ? "seed" : "own parameters", "result"}};
  for (const Json& job : page.at("items").array()) {
    const std::string error = cell(job, "error");
    rows.push_back({cell(job, "id"), cell(job, "status"), cell(job, "host"), table_cell(job, "parameters"),
                    cell(job, noun == "run" ? "seed" : "analysis_parameters"),
                    error.empty() ? table_cell(job, "result") : error});
  }
  print_table(rows);
  print_continuation(page);
}

void add_records(const Command& command, const std::string& noun) {
  const std::string many = noun == "run" ? "runs" : "analyses";
  const Form listing(command, "list", "List " + many + ", oldest first");
  add_targets(listing, noun);
  listing.paging();
  listing.on_run([noun](Call& call) {
    read_job_targets(call, noun);
    call.print(call.send(route_of("list", noun)), [&](const Json& page) { print_jobs(page, noun); });
    return success;
  });

  const Form showing(command, "show", "Show one " + noun + ", with its folder and how it was made");
  showing.text({"id", "", "Its id, as the list gives it"}, Times::once);
  showing.on_run([noun](Call& call) {
    call.print(call.send("show_" + noun), print_record);
    return success;
  });

  const Form editing(command, "edit", "Change where and how waiting " + many + " will run");
  add_targets(editing, noun);
  editing.order();
  editing.on_run([noun](Call& call) {
    read_job_targets(call, noun);
    return change(call, "edit", noun, "edited");
  });

  const Form removing(command, "remove", "Erase " + many + ", with their files; it asks first");
  add_targets(removing, noun);
  removing.may_erase();
  removing.on_run([noun](Call& call) {
    read_job_targets(call, noun);
    if (call.request.empty()) throw InputError("say which: give ids, a name or a condition");
    return change(call, "remove", noun, "removed");
  });
}

ExitStatus logs(Call& call) {
  call.print(call.send("run_log"), [](const Json& reply) {
    print_raw(stdout, reply.at("stdout").string());
    print_raw(stderr, reply.at("stderr").string());
  });
  return success;
}

}  // namespace

void add_job_records(Command program) {
  add_records(program.subcommand("run", "List, show, edit and remove runs"), "run");
  add_records(program.subcommand("analysis", "List, show, edit and remove analyses"), "analysis");
}

void add_logs(Command program) {
  const Form form(program, "logs", "Print what a run or an analysis has written, even while it runs");
  form.text({"id", "", "Its id, as `shoal run list` gives it"}, Times::once);
  form.text({"--bytes", "N", "How much of the end of its stdout and its stderr (default: 1048576)"});
  form.on_run(logs);
}

void add_job_actions(Command program) {
  const auto action = [&](const std::string& name, const std::string& help) {
    Form form(program, name, help);
    add_targets(form, "run");
    form.under("Which").text({"--analyzer", "NAME", "That analyzer's analyses, and not the runs"});
    return form;
  };
  action("cancel", "Stop pending runs").on_run([](Call& call) {
    read_job_targets(call, "run");
    return change(call, "cancel", noun_of(call), "cancelled");
  });

  const Form retrying = action("retry", "Run failed and cancelled runs again, with the same seeds");
  add_waiting_flags(retrying);
  retrying.order();
  retrying.on_run([](Call& call) { return repeat(call, "retry", "retried"); });

  const Form redoing = action("redo", "Replace runs that have ended, as after a change to the simulator");
  redoing.under("Which").flag("--outdated", "Made before the simulator's command, files or version changed");
  redoing.flag("--keep-seeds", "Use the same seeds again");
  redoing.may_erase();
  add_waiting_flags(redoing);
  redoing.order();
  redoing.on_run([](Call& call) { return repeat(call, "redo", "redone"); });
}

}  // namespace shoal::cli
