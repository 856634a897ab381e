#include "oacis/cli.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "oacis/commands.hpp"

namespace shoal::oacis {
namespace {

using enum Option::Kind;

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::function<void(Session&)> run;

  bool takes_ids() const { return name.ends_with("_by_ids"); }
};

constexpr std::string_view walkthrough = R"(export SHOAL_WORKSPACE=$PWD/shoal-data

# Register a simulator. Edit simulator.json first: its name, command and parameter_definitions.
oacis_cli show_host -o host.json
oacis_cli simulator_template -o simulator.json
oacis_cli create_simulator -h host.json -i simulator.json -o simulator_id.json

# Make parameter sets. A list of values in parameter_sets.json gives a set for each.
oacis_cli parameter_sets_template -s simulator_id.json -o parameter_sets.json
oacis_cli create_parameter_sets -s simulator_id.json -i parameter_sets.json -o parameter_set_ids.json

# Run them on a host of host.json, and see how far they are.
oacis_cli job_parameter_template -h localhost -o job_parameter.json
oacis_cli create_runs -p parameter_set_ids.json -j job_parameter.json -n 1 -o run_ids.json
oacis_cli run_status -r run_ids.json
)";

constexpr Option output{"output", 'o', required, "The file to write"};
constexpr Option simulator{"simulator", 's', required, "Its id, or the file that create_simulator wrote"};
constexpr Option analyzer{"analyzer_id", 'a', required, "Its id"};
constexpr Option hosts{"host", 'h', optional, "Where it may run: a file as show_host writes"};
constexpr Option definition{"input", 'i', required, "The definition: a JSON file, or JSON"};
constexpr Option job{"job_parameters", 'j', required, "Where and how, as job_parameter_template writes it"};

std::vector<Option> common_options() {
  return {
      {"yes", 'y', flag, "Answer every question with yes"},
      {"verbose", 'v', flag, "Show each request to the workspace"},
      {"workspace", 0, optional, "Its folder (default: $SHOAL_WORKSPACE, else ./shoal-data)"},
      {"keep_environment", 0, flag, "Use the PATH of the work in progress, even if this shell has another"}};
}

void add_job_commands(std::vector<Command>& table, const JobKind& kind, const Option& ids,
                      const Option& owner, const Option& query) {
  table.push_back({kind.one + "_status", "Count " + kind.many + " by state", {ids}, [=](Session& session) {
                     print_status(session, kind);
                   }});
  for (const Verb verb : {Verb::destroy, Verb::replace}) {
    const std::string name = (verb == Verb::destroy ? "destroy_" : "replace_") + kind.many;
    const std::string summary =
        (verb == Verb::destroy ? "Erase the " : "Erase and run anew the ") + kind.many;
    table.push_back({name, summary + " that match", {owner, query}, [=](Session& session) {
                       change_by_query(session, kind, verb);
                     }});
    table.push_back({name + "_by_ids", summary + " with these ids", {}, [=](Session& session) {
                       change_by_ids(session, kind, verb);
                     }});
  }
}

std::vector<Command> commands() {
  std::vector<Command> table{
      {"usage", "Print a walkthrough", {}, [](Session&) { fmt::print("{}", walkthrough); }},
      {"show_host", "Write the hosts' ids and names", {output}, show_host},
      {"simulator_template", "Write a sample simulator", {output}, simulator_template},
      {"create_simulator", "Register a simulator", {hosts, definition, output}, create_simulator},
      {"append_parameter_definition",
       "Add a parameter; existing sets get its default",
       {simulator,
        {"name", 'n', required, "The parameter's key"},
        {"type", 't', required, "Integer, Float, String or Object"},
        {"default", 'e', required, "Its default"}},
       append_parameter_definition},
      {"parameter_sets_template",
       "Write a simulator's defaults",
       {simulator, output},
       parameter_sets_template},
      {"create_parameter_sets",
       "Find or make parameter sets",
       {simulator,
        {"input", 'i', required, "An object or a list of them; lists of values multiply"},
        output,
        {"run", 'r', optional, "Also make runs: the job's parameters, and num_runs"}},
       create_parameter_sets},
      {"destroy_parameter_sets", "Erase all sets of a simulator", {simulator}, destroy_parameter_sets},
      {"job_parameter_template",
       "Write where and how jobs run",
       {{"host_id", 'h', optional, "The host whose defaults to write"}, output},
       job_parameter_template},
      {"create_runs",
       "Give each set so many runs",
       {{"parameter_sets", 'p', required, "As create_parameter_sets writes them"},
        job,
        {"number_of_runs", 'n', optional, "How many each set is to have (default 1)"},
        output},
       create_runs}};
  add_job_commands(table, {"run", "runs"}, {"run_ids", 'r', required, "As create_runs writes them"},
                   simulator, {"query", 'q', pairs, "status:STATE, simulator_version:TEXT, or both"});
  table.insert(
      table.end(),
      {{"analyzer_template", "Write a sample analyzer", {output}, analyzer_template},
       {"create_analyzer", "Register an analyzer", {hosts, simulator, definition, output}, create_analyzer},
       {"analyses_template", "Write an analyzer's defaults", {analyzer, output}, analyses_template},
       {"create_analyses",
        "Find or make analyses of finished runs, or of their sets",
        {analyzer,
         {"input", 'i', optional, "A list of the analyzer's parameters (default: its defaults)"},
         job,
         {"first_run_only", 0, flag, "Only of one run of each set"},
         {"target", 't', optional,
          "Only of these runs or sets, as create_runs or create_parameter_sets writes them"},
         output},
        create_analyses}});
  add_job_commands(table, {"analysis", "analyses"},
                   {"analysis_ids", 'a', required, "As create_analyses writes them"}, analyzer,
                   {"query", 'q', pairs, "status:STATE, analyzer_version:TEXT, or both"});
  return table;
}

/// The beginning of a name will do, if only one has it.
const Command& command_named(const std::vector<Command>& table, const std::string& given) {
  const std::string name = with_underscores(given);
  std::vector<std::string_view> all;
  std::vector<const Command*> begun;
  for (const Command& command : table) {
    if (command.name == name) return command;
    all.emplace_back(command.name);
    if (command.name.starts_with(name)) begun.push_back(&command);
  }
  if (begun.empty()) throw InputError("{}", unknown_name("command", given, all));
  if (begun.size() > 1) throw InputError("\"{}\" may mean {} or {}", given, begun[0]->name, begun[1]->name);
  return *begun.front();
}

bool is_required(const Option& option) {
  return option.kind == required || option.kind == pairs;
}

void print_options(const std::vector<Option>& options) {
  for (const Option& option : options) {
    const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
    fmt::print("  {:4}--{:18}{}{}\n", letter, option.name, option.help,
               is_required(option) ? " (required)" : "");
  }
}

void print_help(const Command& command) {
  fmt::print("{}\nUsage: oacis_cli {} [OPTIONS]{}\n\nOptions:\n", command.summary, command.name,
             command.takes_ids() ? " ID..." : "");
  print_options(command.options);
  print_options(common_options());
}

void print_help(const std::vector<Command>& table) {
  fmt::print(
      "OACIS's command line, on a workspace of shoal.\nUsage: oacis_cli COMMAND [OPTIONS]\n\nCommands:\n");
  for (const Command& command : table) fmt::print("  {:30}{}\n", command.name, command.summary);
  fmt::print("  {:30}{}\n\nOptions:\n", "help [COMMAND]", "Show a command's options");
  print_options(common_options());
}

}  // namespace

void run_cli(std::span<const std::string> arguments,
             const std::function<Api(const WorkspaceChoice&)>& connect) {
  const std::vector<Command> table = commands();
  const std::string first = arguments.empty() ? "help" : arguments.front();
  if (first == "help" || first == "--help" || first == "-h" || first == "-?")
    return arguments.size() > 1 ? print_help(command_named(table, arguments[1])) : print_help(table);
  if (first.starts_with('-'))
    throw InputError("the command comes first, and options such as {:.60} after it", first);
  const Command& command = command_named(table, first);
  if (std::ranges::count(arguments, "--help") > 0) return print_help(command);

  std::vector<Option> options = common_options();
  options.insert(options.end(), command.options.begin(), command.options.end());
  const Arguments given = parse_arguments(arguments.subspan(1), options);
  if (!given.words.empty() && !command.takes_ids())
    throw InputError("\"{:.60}\" belongs to no option; see `oacis_cli help {}`", given.words.front(),
                     command.name);
  for (const Option& option : options) {
    if (is_required(option) && !given.has(option.name))
      throw InputError("{} needs --{} (-{})", command.name, option.name, option.letter);
  }
  if (given.has("workspace") && given["workspace"].empty()) throw InputError("--workspace is empty");

  const bool may_create = command.name == "show_host" || command.name == "create_simulator" ||
                          command.name == "job_parameter_template";
  Session session(given,
                  [&] { return connect({given["workspace"], may_create, given.has("keep_environment")}); });
  if (given.has("output")) session.expect_writable();
  command.run(session);
}

}  // namespace shoal::oacis
