#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hosts/parameters.hpp"

namespace shoal::hosts {

/// One word that names a job to its scheduler. Each task of an array is a job.
using JobId = std::string;

/// An array of jobs that run the same script.
struct Submission {
  std::string script;  ///< For bash. It finds its number, from 1, in $task, and its CPUs per task in $cpus.
  std::size_t tasks = 1;
  std::string directory;   ///< Absolute. The jobs start there.
  std::string log_folder;  ///< Within `directory`, for each job's output. If empty, the scheduler chooses.
  std::optional<std::size_t> cpus;   ///< For each MPI process.
  std::vector<std::string> options;  ///< The user's own arguments for the scheduler. They win.
  std::string directives;            ///< The comment lines at the head of a user's job script.
  /// If not empty, it finds the jobs again: see Queue::find. Unique, and made of letters, digits, _ and -.
  std::string name;
  std::size_t mpi_procs = 1;
  ParameterValues parameters;

  /// Those among the parameters, and then `options`.
  std::vector<std::string> all_options() const;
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
  virtual std::size_t most_tasks() const = 0;             ///< In one submission.
  virtual std::vector<std::string> commands() const = 0;  ///< Those that the host must have.
  /// Throws InputError for an option that would take the jobs out of our hands.
  virtual void check(const std::vector<std::string>& options) const = 0;

  /// Those that can be known without asking the host.
  virtual std::vector<HostParameter> parameters() const = 0;
  /// How long a job with these parameters may run. Nothing if that is left to the site.
  virtual std::optional<std::chrono::seconds> wall_time(const ParameterValues& parameters) const;
  /// How many cores they ask for a job of packed runs.
  virtual std::optional<std::size_t> pack_cores(const ParameterValues& parameters) const;

  virtual std::string job_file(const Submission& submission) const = 0;
  /// Submits the job file at "$1" from the jobs' directory, and prints only words that can cancel the jobs.
  virtual std::string submit_script(const Submission& submission) const = 0;
  /// The jobs that those words stand for, in the order of their numbers.
  virtual std::vector<JobId> jobs_in(std::string_view receipt, std::size_t tasks) const = 0;
  /// Whether a failed submission's complaint leaves open what became of it.
  virtual bool is_silence(std::string_view complaint) const = 0;
  /// Prints the receipt of the submission with this name, or nothing. It fails unless the answer is sure.
  virtual std::string find_script(const std::string& name) const = 0;

  /// Asks about all jobs at once, and fails unless the answer is complete.
  virtual std::string poll_script(const std::vector<JobId>& jobs) const = 0;
  /// A job that the answer leaves out has ended. Throws Error if it makes no sense.
  virtual JobStates states_in(std::string_view answer) const = 0;

  /// Cancels the jobs in "$@". One that has ended is no failure.
  virtual std::string cancel_script() const = 0;
};

/// One of `scheduler_names`. Throws InputError for another.
std::unique_ptr<Scheduler> make_scheduler(std::string_view name);

std::unique_ptr<Scheduler> make_slurm();
std::unique_ptr<Scheduler> make_pbs();
std::unique_ptr<Scheduler> make_torque();
std::unique_ptr<Scheduler> make_grid_engine();
std::unique_ptr<Scheduler> make_xsub();
/// No scheduler: each job is a process on the host, started at once.
std::unique_ptr<Scheduler> make_direct();

}  // namespace shoal::hosts
