#include <algorithm>
#include <array>

#include "campaign/records.hpp"
#include "core/text.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t max_script_bytes = 1 << 20;
constexpr std::array<std::string_view, 2> target_names{"on_run", "on_parameter_set"};
constexpr std::array<std::string_view, 3> auto_run_names{"no", "yes", "first_run_only"};

std::string script_in(const Fields& fields, std::string_view key) {
  const std::string text = fields.text(key);
  if (text.size() > max_script_bytes)
    throw InputError("{} may have at most {} MiB", key, max_script_bytes >> 20);
  std::string script;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.compare(i, 2, "\r\n") != 0) script += text[i];
  }
  return trimmed(script).empty() ? "" : script;
}

Keys executable_keys() {
  return joined({{"name", "parameter_definitions", "support_input_json", "support_omp", "description",
                  "executable_on", "executable_on_ids", "time_limit"},
                 program_keys(),
                 ignored_keys()});
}

Executable read_executable(const Fields& fields) {
  Executable executable;
  executable.name = fields.required("name");
  if (!is_plain_name(executable.name)) {
    throw InputError("\"{:.60}\" cannot be a name: use up to 100 letters, digits and underscores",
                     executable.name);
  }
  executable.program = read_program(fields);
  executable.parameters =
      within("parameter_definitions", [&] { return read_parameters(fields.list("parameter_definitions")); });
  executable.reads_json = fields.flag("support_input_json", true);
  executable.supports_omp = fields.flag("support_omp");
  executable.description = fields.text("description");
  executable.executable_on = fields.texts("executable_on");
  for (std::string& id : fields.texts("executable_on_ids")) executable.executable_on.push_back(std::move(id));
  executable.time_limit = fields.duration("time_limit");
  return executable;
}

}  // namespace

bool Executable::may_run_on(const std::string& host) const {
  return executable_on.empty() || std::ranges::count(executable_on, host) > 0;
}

Keys ignored_keys() {
  return {"id",
          "created_at",
          "updated_at",
          "counts",
          "directory",
          "sets",
          "versions",
          "position",
          "ssh_backend",
          "default_mpi_procs",
          "default_omp_threads",
          "default_host_parameters"};
}

Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(std::string(text));
}

Keys program_keys() {
  return {"command",
          "pre_process_script",
          "local_pre_process_script",
          "print_version_command",
          "source_dir",
          "support_mpi",
          "files_to_copy",
          "umbridge"};
}

jobs::Program read_program(const Fields& fields) {
  jobs::Program program;
  if (fields.has("umbridge"))
    program.call = within("umbridge", [&] { return read_model_call(*fields.find("umbridge")); });
  if (!program.call) fields.required("command");
  program.command = script_in(fields, "command");
  program.pre_process = script_in(fields, "pre_process_script");
  program.local_pre_process = script_in(fields, "local_pre_process_script");
  program.version_command = script_in(fields, "print_version_command");
  program.source_dir = fields.text("source_dir");
  program.is_mpi = fields.flag("support_mpi");
  for (const std::string& lines : fields.texts("files_to_copy")) {
    for (const std::string_view line : split(lines, '\n')) {
      const std::filesystem::path glob = trimmed(line);
      if (glob.is_absolute() || std::ranges::count(glob, "..") > 0) {
        throw InputError("files_to_copy: \"{:.60}\" leads out of the run's directory", line);
      }
      if (!glob.empty()) program.files_to_copy.push_back(glob);
    }
  }
  return program;
}

Json::Object to_json(const jobs::Program& program) {
  Json::Object members{{"command", program.call ? text_or_null(program.command) : program.command},
                       {"pre_process_script", text_or_null(program.pre_process)},
                       {"local_pre_process_script", text_or_null(program.local_pre_process)},
                       {"print_version_command", text_or_null(program.version_command)},
                       {"source_dir", text_or_null(program.source_dir)},
                       {"support_mpi", program.is_mpi}};
  if (!program.files_to_copy.empty()) members.emplace_back("files_to_copy", program.files_to_copy);
  if (program.call) members.emplace_back("umbridge", to_json(*program.call));
  return members;
}

Executable read_simulator(const Json& definition) {
  const Fields fields(definition, joined({executable_keys(), {"sequential_seed", "deterministic"}}));
  Executable simulator = read_executable(fields);
  if (fields.has("files_to_copy")) throw InputError("files_to_copy is for analyzers only");
  if (simulator.parameters.empty())
    throw InputError("a simulator needs at least one of parameter_definitions");
  simulator.sequential_seed = fields.flag("sequential_seed");
  simulator.is_deterministic = fields.flag("deterministic");
  if (simulator.program.call) within("umbridge", [&] { check_model_call(simulator); });
  return simulator;
}

Executable read_analyzer(const Json& definition) {
  const Fields fields(definition, joined({executable_keys(),
                                          {"simulator", "type", "auto_run", "auto_run_host",
                                           "auto_run_submitted_to_id", "auto_run_host_group_id"}}));
  Executable analyzer = read_executable(fields);
  if (analyzer.program.call) throw InputError("umbridge is for simulators only");
  analyzer.simulator = fields.required("simulator");
  if (!fields.has("type"))
    throw InputError("\"type\" is missing: on_run reads one run, and on_parameter_set all runs of a set");
  analyzer.target =
      static_cast<Executable::Target>(place_among("type", fields.required("type"), target_names));
  analyzer.auto_run = static_cast<Executable::AutoRun>(fields.choice("auto_run", auto_run_names).value_or(0));
  analyzer.auto_run_host = fields.text(
      "auto_run_host", fields.text("auto_run_submitted_to_id", fields.text("auto_run_host_group_id")));
  if (analyzer.program.files_to_copy.empty()) analyzer.program.files_to_copy = {"*"};
  if (analyzer.target == Executable::Target::set &&
      analyzer.auto_run == Executable::AutoRun::first_run_only) {
    throw InputError("auto_run: first_run_only needs the type on_run");
  }
  for (const Parameter& parameter : analyzer.parameters) {
    if (analyzer.auto_run != Executable::AutoRun::no && !parameter.default_value) {
      throw InputError("{} needs a default, which automatic analyses use", parameter.key);
    }
  }
  return analyzer;
}

Json::Object to_json(const Executable& executable) {
  Json::Object members = to_json(executable.program);
  members.insert(members.begin(), {"name", executable.name});
  members.insert(members.end(), {{"support_omp", executable.supports_omp},
                                 {"support_input_json", executable.reads_json},
                                 {"parameter_definitions", to_json(executable.parameters)},
                                 {"description", executable.description},
                                 {"executable_on", executable.executable_on},
                                 {"time_limit", executable.time_limit}});
  if (!executable.is_analyzer()) {
    members.emplace_back("sequential_seed", executable.sequential_seed);
    members.emplace_back("deterministic", executable.is_deterministic);
    return members;
  }
  members.insert(members.end(),
                 {{"simulator", executable.simulator},
                  {"type", std::string(target_names[static_cast<std::size_t>(executable.target)])},
                  {"auto_run", std::string(auto_run_names[static_cast<std::size_t>(executable.auto_run)])},
                  {"auto_run_host", text_or_null(executable.auto_run_host)}});
  return members;
}

}  // namespace shoal::campaign
