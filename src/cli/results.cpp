#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/form.hpp"

namespace shoal::cli {
namespace {

ExitStatus run(Call& call) {
  if (call.json && call.has("format") && field(call.request, "format") != Json("json")) {
    throw InputError("--json and --format disagree");
  }
  if (call.json) field(call.request, "format") = "json";
  // A piece may end within a character, which would hide a control character from `print_raw`.
  std::string held;
  call.owner().call("results", call.request, [&](std::string_view piece) {
    const std::size_t whole = held.append(piece).size() - (piece.ends_with('\xc2') ? 1 : 0);
    print_raw(stdout, std::string_view(held).substr(0, whole));
    held.erase(0, whole);
  });
  print_raw(stdout, held);
  return success;
}

}  // namespace

void add_results(Command program) {
  const Form form(program, "results", "Print a table with a row for each run, or the means of each set");
  form.text({"simulator", "", "Which simulator, if there are several"});
  form.text({"--format", "FORMAT", "csv (default) or json"});
  form.flag("--mean", "A row for each set: means, standard errors, and counts of failed and missing values");
  form.list({"--column", "KEY", "Only this key of the results; may be repeated", "columns"});
  form.flag("--provenance", "Add the host, version, times, exit code and error of each run");
  form.under("Which").text({"--analyzer", "NAME", "That analyzer's analyses, and not the runs"});
  form.selection();
  form.flag("--whole-sets", "Conditions on results test each set's mean, and keep all its runs");
  form.on_run(run);
}

}  // namespace shoal::cli
