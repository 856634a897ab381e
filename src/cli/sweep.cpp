#include <algorithm>

#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/wait.hpp"

namespace shoal::cli {
namespace {

using Times = Command::Times;

void add_parameter_flags(const Form& form) {
  form.pairs({"values", "KEY=VALUES",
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
  return order_and_wait(call, "sweep", [dry = call.has("dry_run")](const Json& reply) {
    // A dry run has no ids for the sets that it would make.
    const std::int64_t sets = std::ssize(reply.at("sets").array());
    return fmt::format("{}{} has {} and {}.", dry ? "Nothing was changed. " : "",
                       "The sweep of " + cell(reply, "simulator"),
                       with_new(sets, "set", reply.at("new_sets")),
                       with_new(reply.at("runs").integer(), "run", reply.at("new_runs")));
  });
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
  sweeping.text({"simulator", "", "Its name"}, Times::once);
  add_parameter_flags(sweeping);
  sweeping.text({"--table", "FILE", "Points, one a row, with a column for each parameter"});
  sweeping.list({"--in-set", "ID", "An existing parameter set, in place of values; may be repeated", "sets"});
  sweeping.text({"--runs", "N", "How many runs each set is to have (default 1)"});
  sweeping.flag("--same-seeds",
                "Give the first runs of all sets one seed, the second runs another, and so on");
  sweeping.text({"--seeds", "N,N,...", "Give each set a run with each of these seeds"});
  sweeping.flag("--dry-run", "Only count what would be made");
  add_waiting_flags(sweeping);
  sweeping.order();
  sweeping.command().footer(
      "Repeating a sweep adds only what is missing. For example:\n"
      "  shoal sweep ising size=16,32 temperature=1.5:3.5:0.1 --runs 5");
  sweeping.on_run(sweep);

  const Form analyzing(program, "analyze", "Run an analyzer on finished runs, or on their sets");
  analyzing.text({"analyzer", "", "Its name"}, Times::once);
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
