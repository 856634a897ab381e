#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::hosts {

/// One word that names a job to its scheduler. Each task of an array is a job.
using JobId = std::string;

/// An array of jobs that run the same script.
struct Submission {
  std::string script;  ///< For bash. It finds its number, from 1, in $task, and its CPUs per task in $cpus.
  std::size_t tasks = 1;
  std::string directory;   ///< Absolute. The jobs start there.
  std::string log_folder;  ///< Within `directory`, for each job's output. If empty, the scheduler chooses.
  std::optional<std::size_t> cpus;
  std::vector<std::string> options;  ///< The user's own arguments for the scheduler. They win.
  std::string directives;            ///< The comment lines at the head of a user's job script.
};

struct JobState {
  enum class Phase { waiting, running, ended };

  Phase phase = Phase::ended;
  std::string detail;  ///< Why it waits or how it ended, in the scheduler's words. May be empty.
  std::optional<std::chrono::seconds> time_left;
};
using JobStates = std::map<JobId, JobState>;

/// What one kind of scheduler wants to be told, and what its answers mean. It does no I/O: see Queue.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  virtual std::string name() const = 0;                      ///< As in "refused by Slurm".
  virtual std::string describe(const JobId& job) const = 0;  ///< As in "Slurm job 12_3".
  /// Whether jobs may run on other machines than the host.
  virtual bool has_nodes() const = 0;
  virtual std::size_t most_tasks() const = 0;  ///< In one submission.
  /// Throws InputError for an option that would take the jobs out of our hands.
  virtual void check(const std::vector<std::string>& options) const = 0;

  virtual std::string job_file(const Submission& submission) const = 0;
  /// Submits the job file at "$1" from the jobs' directory, and prints only words that can cancel the jobs.
  virtual std::string submit_script(const Submission& submission) const = 0;
  /// The jobs that those words stand for, in the order of their numbers.
  virtual std::vector<JobId> jobs_in(std::string_view receipt, std::size_t tasks) const = 0;
  /// Whether a failed submission's complaint leaves open what became of it.
  virtual bool is_silence(std::string_view complaint) const = 0;

  /// Asks about all jobs at once, and fails unless the answer is complete.
  virtual std::string poll_script(const std::vector<JobId>& jobs) const = 0;
  /// A job that the answer leaves out has ended.
  virtual JobStates states_in(std::string_view answer) const = 0;

  /// Cancels the jobs in "$@". One that has ended is no failure.
  virtual std::string cancel_script() const = 0;
};

std::unique_ptr<Scheduler> make_slurm();
/// No scheduler: each job is a process on the host, started at once.
std::unique_ptr<Scheduler> make_direct();

}  // namespace shoal::hosts
