#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/form.hpp"
#include "core/text.hpp"

namespace shoal::cli {
namespace {

void print_sets(const Json& page) {
  const Json::Array& sets = page.at("items").array();
  std::vector<Row> rows{{"id"}};
  for (const Json& set : sets) {
    Row row{cell(set, "id")};
    for (const auto& [key, value] : set.at("parameters").object()) {
      if (rows.size() == 1) rows[0].push_back(key);
      row.push_back(cell(value));
    }
    row.push_back(states(set.at("counts")));
    rows.push_back(std::move(row));
  }
  rows[0].emplace_back("runs");
  print_table(rows);
  print_continuation(page);
}

}  // namespace

void add_set(Command program) {
  const Command command = program.subcommand("set", "List, show and remove parameter sets");

  const Form listing(command, "list", "List parameter sets, oldest first");
  listing.text({"simulator", "", "Which simulator, if there are several"});
  listing.list({"--where", "TEST", "On a parameter or a result's mean, as in 'n>=2'; may be repeated"});
  listing.text({"--filter", "NAME", "The conditions of a saved filter"});
  listing.paging();
  listing.on_run([](Call& call) {
    call.print(call.send("list_sets"), print_sets);
    return success;
  });

  const Form showing(command, "show", "Show one set, with its folder and its runs");
  showing.text({"id", "", "Its id, as the list gives it"}, Command::Times::once);
  showing.on_run([](Call& call) {
    call.print(call.send("show_set"), print_record);
    return success;
  });

  const Form removing(command, "remove", "Erase sets, with their runs and analyses; it asks first");
  removing.list({"targets", "NAME|ID", "A simulator's name, or ids of sets"});
  removing.list({"--where", "TEST", "On a parameter, as in 'n>=2'; may be repeated"});
  removing.flag("--all", "Every set of the simulator");
  removing.may_erase();
  removing.on_run([](Call& call) {
    call.sort_targets("simulator");
    call.print(call.send("remove_sets"), [](const Json& reply) {
      fmt::print("{} removed.\n", counted(reply.at("removed").integer(), "set"));
    });
    return success;
  });
}

}  // namespace shoal::cli
