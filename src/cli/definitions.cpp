#include <algorithm>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/definition_file.hpp"
#include "cli/definition_kinds.hpp"
#include "cli/display.hpp"
#include "cli/simulator_models.hpp"
#include "core/printable.hpp"
#include "core/terminal.hpp"
#include "core/text.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;
using Times = Command::Times;

/// Reads KEY:TYPE[=DEFAULT].
Json::Object read_parameter(const std::string& text) {
  const std::size_t colon = text.find(':');
  const std::size_t equals = text.find('=');
  if (colon == text.npos || equals < colon) {
    throw InputError("--parameter \"{}\" is not of the form KEY:TYPE=DEFAULT, as in rate:Float=0.5", text);
  }
  const std::string type = text.substr(colon + 1, equals - colon - 1);
  Json::Object parameter{{"key", text.substr(0, colon)}, {"type", type}};
  if (equals == text.npos) return parameter;
  std::string value = text.substr(equals + 1);
  const bool is_selection = lower_case(type) == "selection";
  if (is_selection) std::ranges::replace(value, ',', '\n');
  parameter.emplace_back(is_selection ? "options" : "default", value);
  return parameter;
}

void overwrite(Json::Object& fields, const Json::Object& changes) {
  for (const auto& [key, value] : changes) field(fields, key) = value;
}

Json::Array with_parameters(Json::Array definitions, const Json::Array& flags) {
  for (const Json& flag : flags) {
    const Json::Object given = read_parameter(flag.string());
    auto known =
        std::ranges::find(definitions, given.front().second, [](const Json& each) { return each.at("key"); });
    if (known == definitions.end()) known = definitions.insert(known, Json::Object{});
    Json::Object parameter = known->object();
    overwrite(parameter, given);
    *known = std::move(parameter);
  }
  return definitions;
}

/// The file's fields, and on top of them the flags. Flags for parameters add to those of the file, or else to
/// those of the `stored` record.
Json::Object gather_fields(Call& call, const DefinitionFile& file, const Json& stored) {
  const Json from_file = file.fields();
  const auto so_far = [&](const char* key, const Json& none) {
    const Json* found = from_file.find(key) ? from_file.find(key) : stored.find(key);
    return found && !found->is_null() ? *found : none;
  };
  Json::Object fields = from_file.object();
  if (const Json flags = call.take("parameter"); !flags.is_null()) {
    field(fields, "parameter_definitions") =
        with_parameters(so_far("parameter_definitions", Json::Array{}).array(), flags.array());
  }
  if (const Json flags = call.take("host_parameters"); !flags.is_null()) {
    Json::Object values = so_far("host_parameters", Json::Object{}).object();
    overwrite(values, flags.object());
    field(fields, "host_parameters") = std::move(values);
  }
  if (const Json folder = call.take("source_dir"); !folder.is_null()) {
    field(fields, "source_dir") = fs::weakly_canonical(fs::current_path() / folder.string()).string();
  } else if (so_far("source_dir", Json()).is_null() &&
             Json(call.request).dump().find("SHOAL_SOURCE_DIR") != std::string::npos) {
    field(fields, "source_dir") = fs::current_path().string();
  }
  overwrite(fields, call.request);
  return fields;
}

Json send(Call& call, const std::string& route, const DefinitionFile& file) try {
  return call.send(route);
} catch (const InputError& error) {
  throw InputError("{}", file.with_line(error.what()));
}

/// A file beside the user, named as in their own shell, is not there for a run.
void warn_of_relative_path(const Json& record, const fs::path& folder) {
  const auto has = [&](const char* key) { return record.find(key) && !record.at(key).is_null(); };
  if (!has("command") || has("umbridge") || has("pre_process_script") || has("local_pre_process_script"))
    return;
  std::istringstream words(record.at("command").string());
  // Only the program and the script that it is given; later words may be outputs.
  std::string word;
  for (int place = 0; place < 2 && words >> word; ++place) {
    std::error_code unknown;
    if (word.starts_with('/') || word.starts_with('_') || !fs::is_regular_file(folder / word, unknown))
      continue;
    return print_note(
        fmt::format("A run starts in an empty folder, which has no {}. Write \"$SHOAL_SOURCE_DIR/{}\" "
                    "for it, and on the command line put the command in single quotes.",
                    printable(word), printable(fs::path(word).lexically_normal().string())));
  }
}

/// A script that went on reading the seed from its old place would give equal replicates.
void warn_of_moved_seed(const Json& before, const Json& after) {
  const auto seed_place = [](const Json& record) {
    return record.at("parameter_definitions").array().size() + 1;
  };
  if (after.at("support_input_json").boolean() || seed_place(before) == seed_place(after)) return;
  print_note(
      fmt::format("The seed is now argument {}, not {}. Change the program to match before you run it.",
                  seed_place(after), seed_place(before)));
}

ExitStatus add(Call& call, const std::string& noun) {
  const std::string source = call.take("source").string();
  const bool is_file = source == "-" || lower_case(source).find(".js") != source.npos ||
                       source.find('/') != source.npos ||
                       (call.request.empty() && fs::is_regular_file(source));
  if (!is_file && call.has("name")) throw InputError("the name is given twice; a file's name ends in .json");
  if (!is_file) field(call.request, "name") = source;
  const DefinitionFile file = is_file ? DefinitionFile(source) : DefinitionFile();
  call.request = gather_fields(call, file, {});
  call.options.may_create = noun != "analyzer";
  if (noun == "analyzer" && !call.has("simulator")) {
    const Json simulators = call.owner().call("list_simulators", {}).at("items");
    if (simulators.array().size() != 1) throw InputError("say whose analyzer it is, with --simulator");
    field(call.request, "simulator") = simulators.array().front().at("name");
  }
  const bool has_chosen_input = is_file || call.has("support_input_json");
  call.print(send(call, "add_" + noun, file), [&](const Json& record) {
    fmt::print("Added {} {}.\n", noun, cell(record, "name"));
    if (noun == "simulator" && !has_chosen_input) {
      print_note(
          fmt::format("It gets its values in _input.json. For arguments: shoal simulator edit {} "
                      "--support-input-json false",
                      cell(record, "name")));
    }
    warn_of_relative_path(record, file.folder());
  });
  return success;
}

ExitStatus edit(Call& call, const std::string& noun) {
  Json::Object request{{"name", call.take("record")}};
  if (call.has("simulator")) request.emplace_back("simulator", call.take("simulator"));
  call.options.may_create = noun == "host" && request.front().second == Json("localhost");
  const DefinitionFile file =
      call.has("file") ? DefinitionFile(call.take("file").string()) : DefinitionFile();
  const Json reset = call.take("reset");
  Json::Object lookup = request;
  lookup.emplace_back("versions", false);
  const Json before = call.owner().call("show_" + noun, lookup);
  Json::Object changes = gather_fields(call, file, before);
  for (const Json& key : reset.is_null() ? Json::Array{} : reset.array()) {
    std::string name = key.string();
    std::ranges::replace(name, '-', '_');
    field(changes, name) = Json();
  }
  if (changes.empty())
    throw InputError("nothing to change: give a file, or a flag of `shoal {} edit --help`", noun);
  request.emplace_back("changes", std::move(changes));
  call.request = std::move(request);
  call.print(send(call, "edit_" + noun, file), [&](const Json& record) {
    fmt::print("Changed {} {}.\n", noun, cell(record, "name"));
    if (noun == "simulator") warn_of_moved_seed(before, record);
    if (cell(before, "command") != cell(record, "command")) warn_of_relative_path(record, file.folder());
  });
  return success;
}

ExitStatus list(Call& call, const DefinitionKind& kind) {
  call.print(call.send("list_" + kind.noun + 's'), [&](const Json& reply) {
    std::vector<Row> rows{kind.columns};
    std::ranges::replace(rows[0], std::string("counts"),
                         std::string(kind.noun == "simulator" ? "runs" : "analyses"));
    for (const Json& record : reply.at("items").array()) {
      Row& row = rows.emplace_back();
      for (const std::string& key : kind.columns)
        row.push_back(key == "counts" ? states(record.at(key)) : cell(record, key));
    }
    print_table(rows);
  });
  return success;
}

ExitStatus check_host(Call& call) {
  const Json reply = call.send("check_host");
  call.print(reply, [](const Json& checked) {
    for (const Json& finding : checked.at("findings").array()) {
      fmt::print("{:<5}  {}: {}\n", finding.at("fault").boolean() ? "FAULT" : "ok", cell(finding, "subject"),
                 printable(finding.at("message").string()));
    }
  });
  return reply.at("ok").boolean() ? success : failure;
}

void add_kind(const Command& program, const DefinitionKind& kind) {
  const Command command = program.subcommand(kind.noun, kind.help);
  const auto subcommand = [&](const std::string& verb, const std::string& help) {
    Form form(command, verb, help);
    if (kind.noun == "analyzer") form.text({"--simulator", "NAME", "Whose analyzer, if that is unclear"});
    return form;
  };
  const std::string one = (kind.noun == "analyzer" ? "an " : "a ") + kind.noun;
  const Form::Argument name{"name", "", "The " + kind.noun + "'s name or id"};

  const Form adding = subcommand("add", "Add " + one + ", from a JSON file, flags or both");
  adding.text({"source", "", "FILE.json, - for standard input, or a name"}, Times::once);
  adding.under("Fields").text({"--name", "NAME", "Its name, in place of the file's"});
  kind.add_fields(adding.under("Fields"));
  adding.on_run([&kind](Call& call) { return add(call, kind.noun); });

  subcommand("list", "List the " + kind.noun + 's').on_run([&kind](Call& call) { return list(call, kind); });

  const Form showing = subcommand("show", "Show " + one + "; with --json, as a file for add and edit");
  showing.text(name, Times::once);
  showing.on_run([&kind](Call& call) {
    call.print(call.send("show_" + kind.noun), print_record);
    return success;
  });

  const Form editing =
      subcommand("edit", "Change those fields of " + one + " that a JSON file or the flags give");
  editing.text({"record", "NAME", name.help}, Times::once);
  editing.text({"file", "", "FILE.json, or - for standard input"});
  editing.list({"--reset", "FIELD", "Give a field its default; may be repeated"});
  editing.under("Fields").text({"--name", "NAME", "A new name"});
  kind.add_fields(editing.under("Fields"));
  editing.on_run([&kind](Call& call) { return edit(call, kind.noun); });

  const Form removing = subcommand("remove", "Remove " + one + "; it asks before it erases results");
  removing.text(name, Times::once);
  removing.may_erase();
  removing.on_run([&kind](Call& call) {
    call.print(call.send("remove_" + kind.noun),
               [&](const Json&) { fmt::print("Removed {} {}.\n", kind.noun, cell(call.take("name"))); });
    return success;
  });

  command.subcommand("template", "Print a definition to start from").on_run([&kind] {
    fmt::print("{}", kind.example);
    return success;
  });

  if (kind.noun == "simulator") add_simulator_serve(command);
  if (kind.noun != "host") return;
  const Form checking = subcommand("check", "Try a host, and say what is wrong with it");
  checking.text(name, Times::once);
  checking.may_start_programs();
  checking.on_run(check_host);
}

}  // namespace

void add_definitions(Command program) {
  for (const DefinitionKind& kind : definition_kinds()) add_kind(program, kind);
}

}  // namespace shoal::cli
