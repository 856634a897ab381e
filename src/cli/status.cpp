#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/form.hpp"
#include "core/printable.hpp"

namespace shoal::cli {
namespace {

void print_status(const Json& status) {
  const Row keys{"name", "sets", "created", "submitted", "running", "finished", "failed", "cancelled"};
  std::vector<Row> rows{keys};
  rows[0][0] = "simulator";
  for (const Json& simulator : status.at("simulators").array()) {
    Row& row = rows.emplace_back();
    for (const std::string& key : keys) row.push_back(cell(simulator, key));
  }
  print_table(rows);
  if (const Json& analyses = status.at("analyses"); analyses.at("total").integer() > 0) {
    fmt::print("\nAnalyses: {}\n", states(analyses));
  }
  for (const Json& trouble : status.at("troubles").array())
    fmt::print("\nHeld up: {}\n", printable(trouble.string()));
}

}  // namespace

void add_status(Command program) {
  const Form form(program, "status", "Count the runs in each state, and say what holds any up");
  form.text({"simulator", "", "Only this simulator's runs (default: all)"});
  form.on_run([](Call& call) {
    call.print(call.send("status"), print_status);
    return success;
  });
}

}  // namespace shoal::cli
