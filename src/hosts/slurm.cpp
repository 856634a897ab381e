#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "hosts/scheduler.hpp"
#include "hosts/script.hpp"

namespace shoal::hosts {
namespace {

using Phase = JobState::Phase;

// Inside a job, Slurm's variables describe that job. A new one would inherit those that it does not set
// itself, and its srun would ask for the old job's tasks, memory and CPUs.
constexpr const char* leave_own_job = R"sh(
if [[ -n ${SLURM_JOB_ID-} ]]; then
  for name in ${!SLURM_@} ${!SRUN_@} ${!PMI_@} ${!PMIX_@}; do
    case $name in SLURM_CONF | SLURM_CONF_SERVER | SLURM_JWT) ;; *) unset "$name" ;; esac
  done
  unset TMPDIR CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
fi
unset SBATCH_WAIT
)sh";

// Whatever --export says, srun must pass the job's variables on; since 22.05 it has to be told of the CPUs.
constexpr const char* prologue = R"sh(
task=$SLURM_ARRAY_TASK_ID cpus=${SLURM_CPUS_PER_TASK:-1}
export SLURM_EXPORT_ENV=ALL
[[ -z ${SLURM_CPUS_PER_TASK-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
)sh";

// A site's wrapper may print a notice in place of the list, and still succeed.
constexpr const char* insist_on_list = R"sh( &&
  { grep -qE '^[0-9].*[|]' <<<"$all" || ! grep -qviE '^(CLUSTER: .*|squeue: warning.*)?$' <<<"$all"; } ||
  { echo "$all" >&2; exit 1; }
)sh";

/// A job on another cluster, by --clusters, is "12_3;name". Returns ";name", or nothing.
std::string_view cluster_of(std::string_view job) {
  return job.substr(std::min(job.find(';'), job.size()));
}

/// A state that is not known here counts as waiting, which gives nothing up.
Phase phase_of(std::string_view state) {
  static const std::set<std::string_view> ended{"BOOT_FAIL", "CANCELLED", "COMPLETED",    "COMPLETING",
                                                "DEADLINE",  "FAILED",    "NODE_FAIL",    "OUT_OF_MEMORY",
                                                "PREEMPTED", "REVOKED",   "SPECIAL_EXIT", "TIMEOUT"};
  if (state == "RUNNING") return Phase::running;
  return ended.contains(state) ? Phase::ended : Phase::waiting;
}

/// Slurm accepts some jobs that can never start.
std::string explained(std::string_view reason) {
  static const std::map<std::string_view, std::string_view> excesses{
      {"PartitionTimeLimit", "more time than the partition allows"},
      {"PartitionNodeLimit", "a number of nodes that the partition does not offer"},
      {"QOSMaxWallDurationPerJobLimit", "more time than the QOS allows"},
      {"AssocMaxWallDurationPerJobLimit", "more time than the account allows"}};
  if (reason == "None" || reason == "COMPLETING") return "";
  const auto excess = excesses.find(reason);
  if (excess == excesses.end()) return std::string(reason);
  return fmt::format("{}: the options ask for {}", reason, excess->second);
}

/// In the name of an output file, % begins a pattern, and one backslash turns all patterns off.
std::string output_pattern(const Submission& submission) {
  std::string folder;
  if (submission.directory.find('\\') == std::string::npos) {
    for (const char letter : submission.directory + '/') folder.append(letter == '%' ? 2 : 1, letter);
  }
  return fmt::format("{}{}/%A_%a.log", folder, submission.log_folder);
}

class Slurm final : public Scheduler {
 public:
  std::string name() const override { return "Slurm"; }
  std::string describe(const JobId& job) const override {
    return "Slurm job " + job.substr(0, job.find(';'));
  }
  bool has_nodes() const override { return true; }
  std::size_t most_tasks() const override { return 1000; }  // MaxArraySize is 1001 by default.
  std::vector<std::string> commands() const override { return {"sbatch", "squeue", "scancel"}; }

  void check(const std::vector<std::string>& options) const override {
    for (const std::string& option : options) {
      const std::string name = option.substr(0, option.starts_with("--") ? option.find('=') : 2);
      for (const char* taken : {"--array", "-a", "--wrap", "--wait", "-W", "--quiet", "-Q", "--test-only"}) {
        if (name == taken)
          throw InputError("sbatch cannot be given {}: shoal submits and follows the job array itself", name);
      }
    }
  }

  std::vector<HostParameter> parameters() const override {
    std::vector<HostParameter> all = usual_parameters("partition", "sbatch");
    all.insert(all.end() - 1, {"qos", "", "The quality of service", R"(^\S*$)"});
    return all;
  }

  std::string job_file(const Submission& submission) const override {
    return fmt::format("#!/bin/bash\n#SBATCH --job-name=shoal --no-requeue\n{}{}{}", submission.directives,
                       prologue, submission.script);
  }

  std::string submit_script(const Submission& submission) const override {
    std::vector<std::string> command{"sbatch", "--parsable"};
    if (!submission.log_folder.empty()) command.push_back("--output=" + output_pattern(submission));
    if (submission.cpus) command.push_back(fmt::format("--cpus-per-task={}", *submission.cpus));
    if (submission.mpi_procs > 1) command.push_back(fmt::format("--ntasks={}", submission.mpi_procs));
    for (const char* key : {"partition", "account", "qos"}) {
      const std::string value = value_of(submission.parameters, key);
      if (!value.empty()) command.push_back(fmt::format("--{}={}", key, value));
    }
    if (const auto limit = wall_time(submission.parameters))
      command.push_back("--time=" + clock_text(*limit));
    if (const auto size = megabytes_of(submission.parameters))
      command.push_back(fmt::format("--mem={}M", *size));
    std::ranges::copy(submission.all_options(), std::back_inserter(command));
    if (!submission.name.empty()) command.push_back("--job-name=shoal-" + submission.name);
    command.push_back(fmt::format("--array=1-{}", submission.tasks));
    // Sites wrap sbatch in scripts that print more.
    return fmt::format(R"sh({}said=$({} "$1") || {{ echo "$said" >&2; exit 1; }}
grep -E '^[0-9]+(;[[:alnum:]_.-]+)?$' <<<"$said" || {{ echo "sbatch named no job: $said" >&2; exit 1; }})sh",
                       leave_own_job, words(command));
  }

  std::vector<JobId> jobs_in(std::string_view receipt, std::size_t tasks) const override {
    const std::string_view array = split(receipt, '\n').at(0);
    std::vector<JobId> jobs;
    for (std::size_t task = 1; task <= tasks; ++task) {
      jobs.push_back(fmt::format("{}_{}{}", array.substr(0, array.find(';')), task, cluster_of(array)));
    }
    return jobs;
  }

  bool is_silence(std::string_view complaint) const override {
    return std::ranges::any_of(
        std::array{"Unable to contact slurm controller", "Socket timed out", "Zero Bytes were"},
        [&](const char* sign) { return complaint.find(sign) != complaint.npos; });
  }

  std::string find_script(const std::string& name) const override {
    return fmt::format(R"sh(unset ${{!SQUEUE_@}}
all=$(squeue --noheader --all --states=all --user="$UID" --name={} --format=%F) || exit
grep -xEm 1 '[0-9]+' <<<"$all" || [[ -z $all ]])sh",
                       word("shoal-" + name));
  }

  /// By user, because squeue fails if asked about a job that it has forgotten. $SQUEUE_... would hide jobs.
  std::string poll_script(const std::vector<JobId>& jobs) const override {
    std::map<std::string, std::set<std::string>> arrays;
    for (const JobId& job : jobs)
      arrays[std::string(cluster_of(job))].insert(job.substr(0, job.find('_') + 1));
    std::string script = "unset ${!SQUEUE_@}\n";
    for (const auto& [cluster, prefixes] : arrays) {
      std::vector<std::string> squeue{"squeue",       "--noheader",
                                      "--all",        "--array",
                                      "--states=all", fmt::format("--format=%i{}|%T|%L|%r", cluster)};
      if (!cluster.empty()) squeue.push_back("--clusters=" + cluster.substr(1));
      std::vector<std::string> grep{"grep"};
      for (const std::string& prefix : prefixes) grep.insert(grep.end(), {"-e", '^' + prefix});
      script += fmt::format("all=$({} --user=\"$UID\" 2>&1){}{} <<<\"$all\" || (($? == 1)) || exit\n",
                            words(squeue), insist_on_list, words(grep));
    }
    return script;
  }

  JobStates states_in(std::string_view answer) const override {
    JobStates states;
    for (const std::string_view line : split(answer, '\n')) {
      const std::vector<std::string_view> fields = split(line, '|');
      if (fields.size() < 4) throw Error("squeue printed \"{}\", which is not what it was asked for", line);
      const Phase phase = phase_of(fields[1]);
      const std::string_view detail = fields[1] == "PENDING" ? fields[3] : fields[1];
      states[JobId(fields[0])] = {phase, explained(detail),
                                  phase == Phase::running ? duration_in(fields[2]) : std::nullopt};
    }
    return states;
  }

  std::string cancel_script() const override {
    return R"sh(
unset ${!SCANCEL_@}
here=()
for job; do
  case $job in
    *\;*) scancel --quiet --clusters="${job#*;}" "${job%;*}" || exit ;;
    *) here+=("$job") ;;
  esac
done
((${#here[@]} == 0)) || scancel --quiet "${here[@]}"
)sh";
  }
};

}  // namespace

std::unique_ptr<Scheduler> make_slurm() {
  return std::make_unique<Slurm>();
}

}  // namespace shoal::hosts
