#include "cli/definition_kinds.hpp"

namespace shoal::cli {
namespace {

void add_program_fields(const Form& form) {
  form.text({"--command", "BASH", "What to run, in a new folder each time"});
  form.list({"--parameter", "KEY:TYPE[=DEFAULT]",
             "Integer, Float, String, Object, or Selection=a,b,c; may be repeated"});
  form.text(
      {"--support-input-json", "BOOL", "true (default): values come in _input.json; false: as arguments"});
  form.text({"--support-mpi", "BOOL", "Whether it can use $OACIS_MPI_PROCS (default: false)"});
  form.text({"--support-omp", "BOOL", "Whether it can use $OMP_NUM_THREADS (default: false)"});
  form.text({"--print-version-command", "BASH", "Prints the version that each result records"});
  form.text({"--pre-process-script", "BASH",
             "Runs before the command, on the host; on a cluster, on its login node"});
  form.text({"--local-pre-process-script", "BASH",
             "Runs first of all, on this machine; what it makes is sent along"});
  form.text({"--time-limit", "TIME", "For each run, as in 90s, 10m, 2h, 1d or 1:30:00"});
  form.list({"--executable-on", "HOST", "A host that has the program (default: any); may be repeated"});
  form.text({"--source-dir", "DIR", "What its commands find in $SHOAL_SOURCE_DIR"});
  form.text({"--description", "TEXT", "Shown in the web pages, as Markdown"});
}

void add_simulator_fields(const Form& form) {
  add_program_fields(form);
  form.text({"--sequential-seed", "BOOL", "Seeds are 1, 2, 3 in each set (default: false)"});
  form.text({"--deterministic", "BOOL",
             "The parameters decide the result, so studies may reuse runs (default: false)"});
}

void add_analyzer_fields(const Form& form) {
  add_program_fields(form);
  form.text({"--type", "TYPE", "on_run reads one run, and on_parameter_set all finished runs of a set"});
  form.text({"--auto-run", "WHEN", "Start by itself as runs finish: no (default), yes or first_run_only"});
  form.text(
      {"--auto-run-host", "NAME", "The host or group of automatic analyses (default: that of the run)"});
  form.text({"--files-to-copy", "GLOBS", "Which of a run's files it gets, one pattern a line (default: *)"});
}

void add_host_fields(const Form& form) {
  form.text({"--ssh", "NAME", "What your ssh calls it (default: its name); '' is this machine"});
  form.text({"--scheduler", "KIND", "none (default), slurm, pbs, torque, gridengine or xsub"});
  form.pairs(
      {"--host-parameter", "KEY=VALUE", "A default for the scheduler; may be repeated", "host_parameters"});
  form.text({"--setup", "BASH", "Runs first in each job, as in 'module load gcc'"});
  form.text({"--max-num-jobs", "N", "How many jobs it has at a time (default: automatic)"});
  form.text({"--pack", "N", "How many runs share one job of the scheduler; 1 is no packing"});
  form.text({"--work-base-dir", "DIR", "Where jobs work there (default: shoal_work in the home)"});
  form.text({"--mounted-work-base-dir", "DIR", "The same folder as this machine sees it, if it does"});
  form.text(
      {"--polling-interval", "SECONDS", "The time between questions to the scheduler (default: automatic)"});
  form.text({"--status", "STATE", "enabled (default), or disabled to hold its waiting runs back"});
  form.text({"--min-mpi-procs", "N", "The fewest MPI processes of a job"});
  form.text({"--max-mpi-procs", "N", "The most MPI processes of a job"});
  form.text({"--min-omp-threads", "N", "The fewest OpenMP threads of a job"});
  form.text({"--max-omp-threads", "N", "The most OpenMP threads of a job"});
}

void add_group_fields(const Form& form) {
  form.list({"--host", "NAME", "A member; may be repeated", "hosts"});
}

constexpr std::string_view simulator_example = R"({
  "name": "my_simulator",
  "description": "It gets size, rate and a seed as arguments, and writes its result to _output.json.",
  "command": "printf '{\"size\": %s, \"rate\": %s, \"seed\": %s}' > _output.json",
  "support_input_json": false,
  "parameter_definitions": [
    {"key": "size", "type": "Integer", "default": 10, "description": ""},
    {"key": "rate", "type": "Float", "default": 0.5, "description": ""}
  ],
  "print_version_command": "echo 1.0",
  "support_mpi": false,
  "support_omp": false
}
)";

constexpr std::string_view analyzer_example = R"({
  "name": "my_analyzer",
  "description": "It finds the run's files in _input/, and the parameters in _input.json.",
  "type": "on_run",
  "auto_run": "no",
  "files_to_copy": "*",
  "command": "ls _input | wc -l > _output.json",
  "parameter_definitions": []
}
)";

constexpr std::string_view host_example = R"({
  "name": "cluster",
  "ssh": "me@login.example.org",
  "scheduler": "slurm",
  "work_base_dir": "shoal_work",
  "setup": "",
  "host_parameters": {}
}
)";

constexpr std::string_view group_example = R"({
  "name": "everywhere",
  "hosts": ["localhost"]
}
)";

}  // namespace

std::span<const DefinitionKind> definition_kinds() {
  static const std::vector<DefinitionKind> kinds{
      {"simulator",
       "Add and change simulators: commands with parameters",
       {"name", "sets", "counts", "command"},
       add_simulator_fields,
       simulator_example},
      {"analyzer",
       "Add and change analyzers: commands that read a run or a set",
       {"name", "simulator", "type", "auto_run", "counts"},
       add_analyzer_fields,
       analyzer_example},
      {"host",
       "Add, change and check hosts: machines and clusters",
       {"name", "status", "scheduler", "ssh", "max_num_jobs"},
       add_host_fields,
       host_example},
      {"group",
       "Add and change groups of hosts that share work",
       {"name", "hosts"},
       add_group_fields,
       group_example}};
  return kinds;
}

}  // namespace shoal::cli
