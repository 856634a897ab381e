#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>

#include "core/error.hpp"
#include "core/printable.hpp"
#include "core/spelling.hpp"
#include "core/terminal.hpp"

namespace shoal::cli {
namespace {

ExitStatus report(const std::exception& error, ExitStatus status) {
  print_note("shoal: " + printable(error.what()));
  return status;
}

// CLI11 takes -.5 and -inf for options, and splits [1,2] even after "--". Such arguments pass
// through it behind this mark.
constexpr char verbatim = '\x1f';

bool is_negative_number(const char* text) {
  char* end = nullptr;
  std::strtod(text, &end);
  return text[0] == '-' && *end == '\0';
}

/// In reverse order, as CLI11 wants them.
std::vector<std::string> marked_arguments(int argc, char** argv) {
  std::vector<std::string> arguments;
  bool after_dashes = false;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--" && !std::exchange(after_dashes, true)) continue;
    arguments.push_back(after_dashes || is_negative_number(argv[i]) ? verbatim + argument : argument);
  }
  return {arguments.rbegin(), arguments.rend()};
}

std::string unmarked(std::string argument) {
  return argument.erase(0, argument.starts_with(verbatim) ? 1 : 0);
}

/// Throws for the first option or command that was not understood, which explains any other fault.
void refuse_misspelling(CLI::App& program) {
  CLI::App* app = &program;
  while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
  const std::vector<std::string> strays = program.remaining(true);
  if (strays.empty()) return;
  const std::string stray = unmarked(strays.front());
  const bool is_option = stray.starts_with("--");
  std::vector<std::string> names;
  if (is_option) {
    for (const CLI::Option* option : app->get_options()) {
      if (option->get_group().empty()) continue;  // It is hidden.
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
  } else {
    for (const CLI::App* command : app->get_subcommands({})) names.push_back(command->get_name());
  }
  if (names.empty()) return;
  const std::vector<std::string_view> known(names.begin(), names.end());
  throw InputError("{}",
                   unknown_name(is_option ? "option" : "command", stray.substr(0, stray.find('=')), known));
}

/// The help's name for an option or an argument.
std::string label_of(const CLI::Option& option) {
  std::string label = option.get_type_name();
  if (!option.nonpositional()) {
    if (label.empty()) {
      for (const char letter : option.get_single_name()) label += static_cast<char>(std::toupper(letter));
    }
    return option.get_items_expected_max() > 1 ? label + "..." : label;
  }
  label = "--" + option.get_single_name() + (option.get_items_expected_min() > 0 ? ' ' + label : "");
  return option.get_snames().empty() ? label : fmt::format("-{}, {}", option.get_snames().front(), label);
}

/// CLI11's own layout changes with its release, and docs/commands.md is made from this one.
std::string format_help(const CLI::App* app, const std::string& path, CLI::AppFormatMode /*mode*/) {
  struct Row {
    std::string heading, label, help;
  };
  std::vector<Row> rows;
  std::string usage = path;
  for (const CLI::App* command : app->get_subcommands({}))
    rows.push_back({command->get_group(), command->get_name(), command->get_description()});
  if (!rows.empty()) usage += " COMMAND";
  std::string after_dashes;
  for (const bool are_arguments : {true, false}) {
    for (const CLI::Option* option : app->get_options()) {
      if (option->nonpositional() == are_arguments) continue;
      const std::string label = label_of(*option);
      const std::string heading = option->get_group() == "OPTIONS" ? "Options" : option->get_group();
      rows.push_back({are_arguments ? "Arguments" : heading, label, option->get_description()});
      if (option->get_required()) {
        usage += ' ' + label;
      } else if (are_arguments) {
        (label.starts_with("-- ") ? after_dashes : usage) += " [" + label + ']';
      }
    }
  }
  std::erase_if(rows, [](const Row& row) { return row.heading.empty(); });
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.label.size());

  std::string text = fmt::format("{}\nUsage: {} [OPTIONS]{}\n", app->get_description(), usage, after_dashes);
  while (!rows.empty()) {
    const std::string heading = rows.front().heading;
    text += fmt::format("\n{}:\n", heading);
    for (const Row& row : rows) {
      if (row.heading == heading) text += fmt::format("  {:<{}}  {}\n", row.label, width, row.help);
    }
    std::erase_if(rows, [&](const Row& row) { return row.heading == heading; });
  }
  return app->get_footer().empty() ? text : fmt::format("{}\n{}\n", text, app->get_footer());
}

}  // namespace

int Command::run_program(int argc, char** argv, void (*define)(Command)) {
  CLI::App app("Keeps your machines busy with an expensive simulator, and answers questions about it.",
               "shoal");
  try {
    app.formatter_fn(format_help);
    app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
      return fmt::format("shoal: {}; see --help\n", printable(error.what()));
    });
    app.set_help_flag("-h,--help", "Print this help");
    app.set_version_flag("--version", "shoal " SHOAL_VERSION, "Print the version");
    Action chosen;
    define(Command(&app, &chosen));
    try {
      app.parse(marked_arguments(argc, argv));
    } catch (const CLI::Success&) {
      throw;
    } catch (const std::exception&) {
      refuse_misspelling(app);
      throw;
    }
    if (!chosen) {
      fmt::print(stderr, "{}", app.help());
      return wrong_input;
    }
    const ExitStatus status = chosen();
    if (std::fflush(stdout) != 0) throw Error("cannot write the result to standard output");
    return status;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : wrong_input;
  } catch (const InputError& error) {
    return report(error, wrong_input);
  } catch (const std::exception& error) {
    return report(error, failure);
  }
}

template <class Entry>
Entry* Command::placed(Entry* entry) const {
  return heading_ ? entry->group(heading_) : entry;
}

Command Command::under(const char* heading) const {
  Command command = *this;
  command.heading_ = heading;
  return command;
}

void Command::footer(const std::string& text) const {
  app_->footer(text);
}

Command Command::subcommand(const std::string& name, const std::string& help) const {
  app_->require_subcommand(0, 1);
  return {app_->add_subcommand(name, help)->group(heading_ ? heading_ : "Commands")->footer(""), chosen_};
}

template <class T>
void Command::optional(const std::string& name, T& value, const std::string& help) const {
  const std::size_t space = name.find(' ');
  CLI::Option* option = placed(app_->add_option(name.substr(0, space), value, help))->transform(unmarked);
  option->type_name(space != name.npos ? name.substr(space + 1) : name.starts_with('-') ? "N" : "");
  // A repeated option takes one value each time, so that it cannot swallow the arguments after it.
  if (name.starts_with('-')) option->allow_extra_args(false);
}

template <class T>
void Command::required(const std::string& name, T& value, const std::string& help) const {
  optional(name, value, help);
  app_->get_option(name.substr(0, name.find(' ')))->required();
}

void Command::flag(const std::string& name, bool& value, const std::string& help) const {
  placed(app_->add_flag(name, value, help));
}

void Command::flag(const std::string& name, std::function<void()> take, const std::string& help) const {
  placed(app_->add_flag_callback(name, std::move(take), help));
}

void Command::each(const std::string& name, const std::string& placeholder, Times times,
                   std::function<void(const std::string&)> take, const std::string& help) const {
  const CLI::callback_t take_all = [take = std::move(take)](const CLI::results_t& values) {
    for (const std::string& value : values) take(unmarked(value));
    return true;
  };
  CLI::Option* option = placed(app_->add_option(name, take_all, help))->type_name(placeholder);
  option->required(times == Times::once);
  if (times != Times::any) return;
  option->take_all();
  if (!name.starts_with('-')) option->expected(1, -1)->allow_extra_args();
}

void Command::on_run(Action action) const {
  app_->callback([chosen = chosen_, action = std::move(action)] { *chosen = action; });
}

std::vector<Command::Choice> Command::choices() const {
  std::vector<Choice> all;
  for (const CLI::App* command : app_->get_subcommands({})) {
    if (!command->get_group().empty()) all.push_back({command->get_name(), command->get_description()});
  }
  for (const CLI::Option* option : app_->get_options()) {
    if (option->get_group().empty()) continue;
    for (const std::string& name : option->get_lnames())
      all.push_back({"--" + name, option->get_description(), option->get_items_expected_min() > 0});
  }
  return all;
}

Command Command::child(const std::string& name) const {
  return {app_->get_subcommand(name), chosen_};
}

template void Command::optional(const std::string&, std::string&, const std::string&) const;
template void Command::optional(const std::string&, std::vector<std::string>&, const std::string&) const;
template void Command::optional(const std::string&, std::int64_t&, const std::string&) const;
template void Command::optional(const std::string&, std::optional<std::int64_t>&, const std::string&) const;
template void Command::optional(const std::string&, std::optional<double>&, const std::string&) const;
template void Command::required(const std::string&, std::string&, const std::string&) const;

}  // namespace shoal::cli
