#include "oacis/import.hpp"

#include <future>

#include "cli/commands.hpp"
#include "cli/display.hpp"
#include "cli/form.hpp"
#include "core/terminal.hpp"
#include "core/text.hpp"

namespace shoal::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_items_shown = 5;

/// Returns whether it showed all.
bool print_findings(std::string_view heading, const Json& findings) {
  if (!findings.array().empty()) fmt::print("\n{}\n", heading);
  bool is_whole = true;
  for (const Json& finding : findings.array()) {
    const Json::Array& items = finding.at("items").array();
    fmt::print("  {}: {}\n", counted(std::ssize(items), cell(finding, "kind")), cell(finding, "cause"));
    for (const Json& item : std::span(items).first(std::min(items.size(), most_items_shown)))
      fmt::print("    {}\n", cell(item));
    if (items.size() <= most_items_shown) continue;
    fmt::print("    and {} more\n", items.size() - most_items_shown);
    is_whole = false;
  }
  return is_whole;
}

void print_report(const Json& reply) {
  std::vector<Row> rows{{"record", "added", "updated", "present"}};
  for (const auto& [kind, tally] : reply.at("records").object())
    rows.push_back({kind, cell(tally, "added"), cell(tally, "updated"), cell(tally, "present")});
  fmt::print("Read {}.\n\n", cell(reply, "dump"));
  print_table(rows);
  if (reply.at("tree").is_null()) {
    fmt::print(
        "\nFound no result tree, so no files were copied. Name it, and the dump with --dump, to add them.\n");
  } else {
    fmt::print("\nCopied {} ({:.1f} MB) from {}.\n", counted(reply.at("files").integer(), "file"),
               reply.at("bytes").number() / 1e6, cell(reply, "tree"));
  }
  if (const std::int64_t count = reply.at("second_copies").integer(); count > 0)
    fmt::print("Passed over {}, in which OACIS keeps each job's files again.\n",
               counted(count, ".tar.bz2 file"));
  const bool has_all_notes = print_findings("Notes:", reply.at("notes"));
  if (!print_findings("Left out:", reply.at("left_out")) || !has_all_notes)
    fmt::print("\nRepeat the import with --json to list them all.\n");
}

ExitStatus import_results(Call& call) {
  for (auto& [key, path] : call.request) {
    if (path.string().empty()) throw InputError("a path is empty");
    path = std::filesystem::absolute(path.string()).string();
  }
  oacis::locate_source(call.request,
                       chosen_workspace());  // Before a workspace is made, perhaps within the source.
  call.options.may_create = true;
  call.owner().call("index", {});
  std::future<Json> reply = std::async(std::launch::async, [&] { return call.send("import"); });
  {
    StatusLine progress(30s);
    api::Connection onlooker(chosen_workspace(), {});
    while (reply.wait_for(1s) != std::future_status::ready) {
      const Json status = onlooker.call("status", {});
      progress.show(fmt::format("Importing. The workspace has {} and {}.",
                                counted(status.at("total").integer(), "run"),
                                counted(status.at("analyses").at("total").integer(), "analysis")));
    }
  }
  call.print(reply.get(), print_report);
  return success;
}

}  // namespace

void add_import(Command program) {
  const Form importing(program, "import", "Take in OACIS's records and files");
  importing.text(
      {"from", "", "OACIS's result tree (public/Result_development), its installation, or a dump alone"},
      Command::Times::once);
  importing.text(
      {"--dump", "PATH",
       "An archive of mongodump, or a folder of its or mongoexport's files (default: the tree's db_dump)"});
  importing.command().footer(
      "It changes nothing in the source, and runs nothing. Repeating it adds only what is missing.");
  importing.on_run(import_results);
}

}  // namespace shoal::cli
