#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/model_call.hpp"

namespace shoal::jobs {

/// What a simulator or an analyzer runs. Each text is for bash, with LF line ends; an empty one is absent.
struct Program {
  std::string command;
  std::string pre_process;
  std::string local_pre_process;
  std::string version_command;
  std::string source_dir;  ///< If not empty, all four find it in $SHOAL_SOURCE_DIR.
  bool is_mpi = false;
  std::vector<std::string> files_to_copy;  ///< Globs that pick an analyzer's inputs.
  std::optional<ModelCall> call;           ///< If it is a UM-Bridge model. The command then starts a server.

  bool operator==(const Program&) const = default;
};

/// What the jobs of one request ask of a host.
struct Resources {
  std::size_t mpi_procs = 1;
  std::size_t omp_threads = 1;
  std::map<std::string, std::string> host_parameters;  ///< Checked, and complete for the host at hand.
  std::optional<double> time_limit;                    ///< Seconds for each job's command.
  /// How many may run at a time. A host's `max_jobs` still holds; without one, this replaces the default.
  std::optional<std::size_t> at_once;
  /// How many share one job of a scheduler. 1 is no packing. If empty, the runner goes by how long they take.
  std::optional<std::size_t> pack;

  bool operator==(const Resources&) const = default;
};

/// A run whose files an analysis reads.
struct InputRun {
  std::filesystem::path directory;
  std::string name;                   ///< Of its folder within _input/. Empty for _input/ itself.
  std::vector<std::string> left_out;  ///< Entries of `directory` that belong to analyses.
};

/// A run or an analysis. Its id is never used for another attempt, unless it has come back as `returned`.
struct Job {
  std::string id;
  std::filesystem::path directory;  ///< Absolute: where its files end. It and its parents may not exist yet.
  std::vector<std::string> arguments;  ///< Unquoted.
  std::optional<std::string> input_json;
  bool is_analysis = false;  ///< It gets an _input/, even an empty one.
  std::vector<InputRun> inputs;
};

/// How a job ended. Times are seconds since 1970.
struct Ending {
  std::optional<int> exit_code;  ///< Of the command, if it ran to an end.
  std::string fault;  ///< Why it failed, if the exit code does not tell: a hook, a limit, a refusal.
  std::string hostname;
  std::optional<std::string> version;
  std::optional<double> started_at;
  std::optional<double> finished_at;
  std::optional<double> real_seconds;
  std::optional<double> cpu_seconds;
};

}  // namespace shoal::jobs
