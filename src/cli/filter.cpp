#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/form.hpp"

namespace shoal::cli {

void add_filter(Command program) {
  const Command command =
      program.subcommand("filter", "Save conditions under a name, for --filter and the pages");
  const auto form = [&](const std::string& name, const std::string& help) {
    Form made(command, name, help);
    if (name != "list") made.text({"name", "", "The filter's name"}, Command::Times::once);
    made.text({"--simulator", "NAME", "Which simulator, if there are several"});
    return made;
  };

  form("list", "List the saved filters").on_run([](Call& call) {
    call.print(call.send("list_filters"), [](const Json& reply) {
      std::vector<Row> rows{{"name", "conditions"}};
      for (const Json& filter : reply.at("items").array())
        rows.push_back({cell(filter, "name"), cell(filter, "where")});
      print_table(rows);
    });
    return success;
  });

  const Form saving = form("save", "Add or replace a filter");
  saving.list({"--where", "TEST", "A condition, as in 'n>=2' or 'r.energy<0'; may be repeated"});
  saving.on_run([](Call& call) {
    call.print(call.send("save_filter"),
               [](const Json& reply) { fmt::print("Saved {}.\n", cell(reply, "name")); });
    return success;
  });

  form("remove", "Remove a filter").on_run([](Call& call) {
    call.print(call.send("remove_filter"), [](const Json&) { fmt::print("Removed.\n"); });
    return success;
  });
}

}  // namespace shoal::cli
