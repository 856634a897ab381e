#include <algorithm>
#include <cstdint>

#include "core/error.hpp"
#include "core/text.hpp"
#include "hosts/believable.hpp"
#include "hosts/qsub.hpp"
#include "hosts/script.hpp"

namespace shoal::hosts {
namespace {

using Phase = JobState::Phase;
using Attributes = std::map<std::string, std::string>;

// qstat fails if any job has been forgotten, so its words count and not its status. They come apart from its
// list, into whose lines they could break.
constexpr const char* list_jobs = R"sh(
echo "$*"
wanted='^Job Id:|^    (job_state|comment|[Ee]xit_status|[^ ]*\.walltime|Walltime\.Remaining) = '
{ said=$({ qstat -f "$@" | grep -aE "$wanted" >&3; } 2>&1); } 3>&1
echo "$said"
)sh";

/// A server's name is printed in full here and cut short there, so jobs go by their numbers.
std::string_view number_of(std::string_view job) {
  return job.substr(0, job.find_first_of(".@"));
}

/// Within the 15 characters that older servers allow. The hash is FNV-1a.
std::string short_name(const std::string& name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char letter : name) hash = (hash ^ letter) * 0x100000001b3;
  return fmt::format("sh{:013x}", (hash ^ (hash >> 52)) & ((std::uint64_t{1} << 52) - 1));
}

/// A state that is not known here counts as waiting, which gives nothing up.
JobState state_of(const Attributes& job) {
  const std::string state = value_of(job, "job_state");
  if (state == "C" || state == "F") {
    const std::string status = value_of(job, "exit_status") + value_of(job, "Exit_status");
    return {Phase::ended, status.empty() ? "" : "exit status " + status};
  }
  if (state != "R" && state != "E") return {Phase::waiting, state == "H" ? "held" : value_of(job, "comment")};
  JobState running{Phase::running};
  const std::string remaining = value_of(job, "Walltime.Remaining");
  if (!remaining.empty()) {
    running.time_left = believable(std::atof(remaining.c_str()));
  } else if (const auto limit = duration_in(value_of(job, "Resource_List.walltime"))) {
    running.time_left =
        *limit - duration_in(value_of(job, "resources_used.walltime")).value_or(std::chrono::seconds(0));
  }
  return running;
}

/// PBS Professional and OpenPBS, or Torque. Each job is submitted by itself: the first insists on rerunning
/// an array's tasks, and the second makes them only some time after it has replied.
class Pbs final : public Scheduler {
 public:
  explicit Pbs(bool torque) : torque_(torque) {}

  std::string name() const override { return torque_ ? "Torque" : "PBS"; }
  std::string describe(const JobId& job) const override { return fmt::format("{} job {}", name(), job); }
  bool has_nodes() const override { return true; }
  std::size_t most_tasks() const override { return 1; }
  std::vector<std::string> commands() const override { return {"qsub", "qstat", "qdel", "qselect"}; }

  void check(const std::vector<std::string>& options) const override {
    refuse_options(options, {torque_ ? "-t" : "-J", "-I", "-z", "--", "block=true", "-Wblock=true"});
  }

  std::vector<HostParameter> parameters() const override { return usual_parameters("queue", "qsub"); }

  std::string job_file(const Submission& submission) const override {
    const std::string given = torque_ ? "${PBS_NUM_PPN:-1}" : "${NCPUS:-1}";
    return job_file_with_log(submission, "1", submission.cpus ? std::to_string(*submission.cpus) : given,
                             "$PBS_JOBID");
  }

  std::string submit_script(const Submission& submission) const override {
    std::vector<std::string> command{"qsub",      "-r", "n",  "-m", "n",        "-S",
                                     "/bin/bash", "-j", "oe", "-o", "/dev/null"};
    add_if_given(command, "-q", submission, "queue");
    add_if_given(command, "-A", submission, "account");
    for (const std::string& resource : resources(submission)) command.insert(command.end(), {"-l", resource});
    std::ranges::copy(submission.all_options(), std::back_inserter(command));
    if (!submission.name.empty() || std::ranges::count(command, "-N") == 0)
      command.insert(command.end(), {"-N", submission.name.empty() ? "shoal" : short_name(submission.name)});
    return qsub_script(words(command), id_pattern);
  }

  std::vector<JobId> jobs_in(std::string_view receipt, std::size_t /*tasks*/) const override {
    return {JobId(trimmed(receipt))};
  }

  bool is_silence(std::string_view complaint) const override { return tells_of_silence(complaint); }

  std::string find_script(const std::string& name) const override {
    return fmt::format(R"sh(all=$(qselect -u "$(id -un)" -N {}) || exit
grep -Em 1 {} <<<"$all" || [[ -z $all ]])sh",
                       short_name(name), word(id_pattern));
  }

  std::string poll_script(const std::vector<JobId>& jobs) const override {
    return fmt::format("set -- {}{}", words(jobs), list_jobs);
  }

  /// The first line names the jobs. qstat must describe each, or say that it has gone.
  JobStates states_in(std::string_view answer) const override {
    const std::vector<std::string_view> lines = split(answer, '\n');
    std::map<std::string_view, Attributes> known;
    std::string_view current;
    std::string_view complaint = "qstat said nothing of it";
    for (std::size_t i = 1; i < lines.size(); ++i) {
      const std::string_view line = lines[i];
      if (line.starts_with("Job Id:")) {
        known[current = number_of(trimmed(line.substr(7)))];
      } else if (const std::size_t equals = line.find(" = ");
                 line.starts_with("    ") && equals != line.npos) {
        known[current][std::string(trimmed(line.substr(0, equals)))] = line.substr(equals + 3);
      } else if (line.find("Unknown Job Id Error ") != line.npos ||
                 line.starts_with("qstat: Unknown Job Id ")) {
        known[number_of(split(trimmed(line), ' ').back())]["job_state"] = "F";
      } else if (line.starts_with("qstat: ") && line.find(" Job has finished") != line.npos) {
        known[number_of(split(line, ' ')[1])]["job_state"] = "F";
      } else if (!line.empty()) {
        complaint = line;
      }
    }
    JobStates states;
    for (const std::string_view job : split(lines.empty() ? "" : lines[0], ' ')) {
      const auto found = known.find(number_of(job));
      if (found == known.end()) throw Error("the state of job {} is unknown: {}", job, complaint);
      states[JobId(job)] = state_of(found->second);
    }
    return states;
  }

  std::string cancel_script() const override {
    return qdel_script("Unknown Job Id|nonexistent job id|Job has finished|Request invalid for state of job");
  }

 private:
  static constexpr const char* id_pattern = "^[0-9]+(\\.[[:alnum:]_.@:-]+)?$";

  /// The layout is left to options that give one.
  std::vector<std::string> resources(const Submission& submission) const {
    std::vector<std::string> all;
    if (const auto limit = wall_time(submission.parameters)) all.push_back("walltime=" + clock_text(*limit));
    const auto size = megabytes_of(submission.parameters);
    const bool laid_out = std::ranges::any_of(submission.all_options(), [](const std::string& option) {
      return option.find("select=") != option.npos || option.find("nodes=") != option.npos ||
             option.find("ncpus=") != option.npos;
    });
    const std::size_t procs = submission.mpi_procs;
    const std::size_t cpus = submission.cpus.value_or(1);
    if (torque_) {
      if (!laid_out && procs * cpus > 1) all.push_back(fmt::format("nodes={}:ppn={}", procs, cpus));
      if (size) all.push_back(fmt::format("mem={}mb", *size));
    } else if (!laid_out && (procs * cpus > 1 || size)) {
      all.push_back(fmt::format("select={0}:ncpus={1}:mpiprocs=1:ompthreads={1}{2}", procs, cpus,
                                size ? fmt::format(":mem={}mb", (*size + procs - 1) / procs) : ""));
    } else if (size) {
      all.push_back(fmt::format("mem={}mb", *size));
    }
    return all;
  }

  bool torque_;
};

}  // namespace

std::unique_ptr<Scheduler> make_pbs() {
  return std::make_unique<Pbs>(false);
}

std::unique_ptr<Scheduler> make_torque() {
  return std::make_unique<Pbs>(true);
}

}  // namespace shoal::hosts
