#pragma once

#include "hosts/scheduler.hpp"

// What the schedulers other than Slurm have in common.
namespace shoal::hosts {

/// A job file that enters the jobs' directory, and sends its output to <log_name>.log. Bash expands `task`,
/// `cpus` and `log_name`. Schedulers read meaning into the paths that they are given, so they get none.
std::string job_file_with_log(const Submission& submission, std::string_view task, std::string_view cpus,
                              std::string_view log_name);

/// Pipes a script that runs the job file at "$1" into `qsub`, which is bash text, and prints the part of the
/// reply that matches `id_pattern`. The job gets this shell's environment, as under Slurm.
std::string qsub_script(std::string_view qsub, std::string_view id_pattern);

/// Runs qdel on "$@". It may fail if every line that it prints matches the pattern `harmless`.
std::string qdel_script(std::string_view harmless);

/// Adds `flag` and the value of a parameter, unless that is empty.
void add_if_given(std::vector<std::string>& command, const char* flag, const Submission& submission,
                  const char* key);

/// Throws InputError if one of the options is among `taken`.
void refuse_options(const std::vector<std::string>& options, std::initializer_list<std::string_view> taken);

/// Whether a complaint says, in any scheduler's words, that its server gave no answer.
bool tells_of_silence(std::string_view complaint);
/// The same, for `grep -iE`.
extern const char* const silence_pattern;

}  // namespace shoal::hosts
