#include <algorithm>

#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/wait.hpp"
#include "core/terminal.hpp"
#include "core/text.hpp"

namespace shoal::cli {
namespace {

using Times = Command::Times;

void add_parameter_flags(const Form& form) {
  // Newer releases of CLI11 would take an argument named values for --values.
  form.pairs({"parameters", "KEY=VALUES",
              "A list such as 1,2,5, a range such as 0:1:0.1 (with its end), or a mix", "ranges"});
  form.pairs({"--set", "KEY=TEXT", "One value, commas and all; may be repeated", "fixed"});
  form.pairs({"--values", "KEY=JSON", "The values as a JSON list, as for an Object; may be repeated"});
}

void parse_json_values(Call& call) {
  if (!call.has("values")) return;
  Json::Object lists = call.take("values").object();
  for (auto& [key, list] : lists) {
    try {
      list = Json::parse(list.string()).array();
    } catch (const InputError& error) {
      throw InputError("--values {}: {}", key, error.what());
    }
  }
  field(call.request, "values") = std::move(lists);
}

std::string with_new(std::int64_t count, std::string_view noun, const Json& added) {
  return fmt::format("{} ({} new)", counted(count, noun), added.integer());
}

/// Says which sets have missed their targets.
void print_targets(const Json& targets) {
  std::vector<Row> rows{
      {"set", "parameters", "runs", "result", "standard error", "target", "why it stopped"}};
  const auto rounded = [](const Json& value) {
    return value.is_null() ? "" : fmt::format("{:.3g}", value.number());
  };
  for (const Json& set : targets.at("items").array()) {
    for (const auto& [name, result] : set.at("results").object()) {
      rows.push_back({cell(set, "set"), cell(set, "parameters"), cell(set, "runs"), cell(name),
                      rounded(result.at("se")), rounded(result.at("target")), cell(set, "reason")});
    }
  }
  fmt::print("{} met the target, and {} missed it{}.\n", counted(targets.at("met").integer(), "set"),
             cell(targets, "missed"),
             targets.at("pending").integer() > 0 ? "; still at work: " + cell(targets, "pending") : "");
  if (rows.size() > 1) print_table(rows);
}

ExitStatus show_targets(Call& call) {
  const Json targets = call.send("list_targets");
  call.print(targets, print_targets);
  return targets.at("missed").integer() > 0 ? not_converged : success;
}

ExitStatus sweep(Call& call) {
  parse_json_values(call);
  if (const Json seeds = call.take("seeds"); !seeds.is_null()) {
    try {
      field(call.request, "seeds") = Json::parse('[' + seeds.string() + ']');
    } catch (const InputError&) {
      throw InputError("--seeds takes whole numbers with commas between them, as in 1,2,3");
    }
  }
  if (const Json table = call.take("table"); !table.is_null()) {
    const Json simulator = call.owner().call(
        "show_simulator", {{"name", field(call.request, "simulator")}, {"versions", false}});
    field(call.request, "points") = campaign::read_points(table.string(), simulator);
  }
  field(call.request, "check_model") = true;
  const auto describe = [dry = call.has("dry_run")](const Json& reply) {
    if (const Json* hosts = reply.find("unchecked_hosts")) {
      for (const Json& host : hosts->array())
        print_note(host.string() + " did not tell whether the simulator has changed since the earlier runs.");
    }
    // A dry run has no ids for the sets that it would make.
    const std::int64_t sets = std::ssize(reply.at("sets").array());
    return fmt::format("{}{} has {} and {}.", dry ? "Nothing was changed. " : "",
                       "The sweep of " + cell(reply, "simulator"),
                       with_new(sets, "set", reply.at("new_sets")),
                       with_new(reply.at("runs").integer(), "run", reply.at("new_runs")));
  };
  if (!call.has("target_se")) return order_and_wait(call, "sweep", describe);
  Json targets;
  const ExitStatus status = order_and_wait(call, "sweep", describe, [&](Json::Object& reply) {
    targets = call.owner().call("list_targets",
                                {{"simulator", field(reply, "simulator")}, {"sets", field(reply, "sets")}});
    reply.emplace_back("targets", targets);
  });
  if (targets.is_null()) return status;
  if (!call.json) print_targets(targets);
  return status == success && targets.at("missed").integer() > 0 ? not_converged : status;
}

ExitStatus analyze(Call& call) {
  parse_json_values(call);
  return order_and_wait(call, "analyze", [](const Json& reply) {
    return fmt::format("{} has {}.", cell(reply, "analyzer"),
                       with_new(reply.at("analyses").integer(), "analysis", reply.at("new_analyses")));
  });
}

}  // namespace

void add_sweep(Command program) {
  const Form sweeping(program, "sweep", "Run a simulator on every combination of some values");
  sweeping.text({"simulator", "", "The simulator's name"}, Times::once);
  add_parameter_flags(sweeping);
  sweeping.text({"--table", "FILE", "Points, one a row, with a column for each parameter"});
  sweeping.list({"--in-set", "ID", "An existing parameter set, in place of values; may be repeated", "sets"});
  sweeping.text(
      {"--runs", "N", "How many runs each set is to have (default: 1, or with a target 10 at first)"});
  sweeping.flag("--same-seeds",
                "Give the first runs of all sets one seed, the second runs another, and so on");
  sweeping.text({"--seeds", "N,N,...", "Give each set a run with each of these seeds"});
  sweeping.flag("--same-model",
                "Add to sets although the simulator has changed since their runs; it is remembered");
  sweeping.flag("--dry-run", "Only count what would be made");
  add_waiting_flags(sweeping);
  const Form design = sweeping.under("Sample the ranges");
  design.text({"--design", "KIND", "lhs, sobol or random; a range is then LOW:HIGH, LOW:HIGH:log or a list"});
  design.text({"--samples", "N", "How many points the design has"});
  design.text({"--design-seed", "N", "Another number gives other points (default: 0)"});
  const Form aiming = sweeping.under("Add runs until the means are precise");
  aiming.pairs(
      {"--target-se", "KEY=ERROR", "A result's standard error, as 0.01 or 2% of its mean; may be repeated"});
  aiming.text({"--max-runs", "N", "The most runs for one set (default: 1000, unless there is a budget)"});
  aiming.text({"--budget", "N", "The most runs for all sets together"});
  sweeping.order();
  sweeping.command().footer(
      "Repeating a sweep adds only what is missing. For example:\n"
      "  shoal sweep ising size=16,32 temperature=1.5:3.5:0.1 --runs 5");
  sweeping.on_run(sweep);

  const Form targets(program, "targets", "Say which sets missed a sweep's --target-se; exit 3 if any did");
  targets.text({"simulator", "", "Which simulator, if there are several"});
  targets.list({"--in-set", "ID", "Only this parameter set; may be repeated", "sets"});
  targets.on_run(show_targets);

  const Form analyzing(program, "analyze", "Run an analyzer on finished runs, or on their sets");
  analyzing.text({"analyzer", "", "The analyzer's name"}, Times::once);
  add_parameter_flags(analyzing);
  analyzing.text({"--simulator", "NAME", "Whose analyzer, if that is unclear"});
  analyzing.flag("--first-run-only", "Only on one run of each set");
  add_waiting_flags(analyzing);
  analyzing.selection();
  analyzing.under("Which").list({"--run", "ID", "This run; may be repeated", "ids"});
  analyzing.order();
  analyzing.on_run(analyze);
}

}  // namespace shoal::cli
