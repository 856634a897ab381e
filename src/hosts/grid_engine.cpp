#include <algorithm>
#include <ctime>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "hosts/believable.hpp"
#include "hosts/qsub.hpp"
#include "hosts/script.hpp"

namespace shoal::hosts {
namespace {

using Phase = JobState::Phase;

// Several slots need a parallel environment, and each site names its own. It takes the first that fits,
// trying the customary names before the others.
constexpr const char* choose_environment = R"sh(
choose() {
  local all name rule
  all=$(qconf -spl 2>&1) || [[ $all == *"no parallel environment"* ]] || { echo "$all" >&2; return 1; }
  for name in $(grep -xE "$1" <<<"$all"; grep -v ' ' <<<"$all"); do
    rule=$(qconf -sp "$name") || return
    if grep -qE "^allocation_rule +[\$]($2)" <<<"$rule"; then echo "$name" && return; fi
  done
  echo "no parallel environment suits a job of several slots: name one (see qconf -spl)" >&2
  return 1
}
)sh";

// Defaults in an sge_qstat file can hide jobs from a list, so one that is missing is asked for by number.
constexpr const char* list_jobs = R"sh(
all=$(qstat -xml -r -g d -s a -u "$(id -un)") && [[ $all == *'</job_info>' ]] ||
  { echo "${all:0:300}" >&2; exit 1; }
listed=$(grep -o '<JB_job_number>[0-9]*<' <<<"$all" | uniq) missing=
for array; do [[ $listed == *">$array<"* ]] || missing+=,$array; done
if [[ $missing ]]; then
  said=$(qstat -j "${missing#,}" 2>&1)
  if [[ $said == *job_number:* ]]; then said="qstat leaves jobs out of its list: see ~/.sge_qstat"; fi
  [[ $said == *"do not exist"* ]] || { echo "$said" >&2; exit 1; }
fi
date '+<now>%FT%T</now>'
grep -E '</?job_(list|info)|<(JB_job_number|state|tasks|JAT_start_time)>|<hard_request name="h_rt"' <<<"$all"
)sh";

/// The text in the first element whose tag begins so. Empty if there is none.
std::string_view element(std::string_view xml, std::string_view opening) {
  const std::size_t start = xml.find('>', xml.find(opening));
  if (start == xml.npos) return {};
  return xml.substr(start + 1, xml.find('<', start) - start - 1);
}

/// Of the host's own clock, whose zone cancels out in a difference.
std::optional<std::chrono::seconds> moment_in(std::string_view text) {
  std::tm time{};
  if (!strptime(std::string(text).c_str(), "%Y-%m-%dT%H:%M:%S", &time)) return std::nullopt;
  return std::chrono::seconds(timegm(&time));
}

/// Whatever is listed has not ended. The letters are those of qstat(1).
JobState state_of(std::string_view letters) {
  const auto has = [&](const char* any) { return letters.find_first_of(any) != letters.npos; };
  if (has("E")) return {Phase::waiting, "in an error state, which qstat -j explains"};
  if (has("sST")) return {Phase::waiting, "suspended"};
  if (has("r")) return {Phase::running};
  return {Phase::waiting, has("h") ? "held" : ""};
}

class GridEngine final : public Scheduler {
 public:
  std::string name() const override { return "Grid Engine"; }
  std::string describe(const JobId& job) const override { return "Grid Engine job " + job; }
  bool has_nodes() const override { return true; }
  std::size_t most_tasks() const override { return 1000; }
  std::vector<std::string> commands() const override { return {"qsub", "qstat", "qdel", "qconf"}; }

  void check(const std::vector<std::string>& options) const override {
    refuse_options(options, {"-t", "-sync", "-b", "-verify", "-clear"});
  }

  std::vector<HostParameter> parameters() const override {
    std::vector<HostParameter> all = usual_parameters("queue", "qsub");
    all.insert(all.end() - 1, {{"project", "", "The project to charge", R"(^\S*$)"},
                               {"parallel_environment", "", "For jobs of several slots", R"(^\S*$)"}});
    return all;
  }

  std::string job_file(const Submission& submission) const override {
    return job_file_with_log(submission, "$SGE_TASK_ID",
                             submission.cpus ? std::to_string(*submission.cpus) : "${NSLOTS:-1}",
                             "$JOB_ID.$SGE_TASK_ID");
  }

  std::string submit_script(const Submission& submission) const override {
    const std::vector<std::string> options = submission.all_options();
    const std::size_t slots = submission.mpi_procs * submission.cpus.value_or(1);
    std::vector<std::string> command{"-terse", "-b", "n",  "-r", "n",  "-S",       "/bin/bash",
                                     "-wd",    "/",  "-j", "y",  "-o", "/dev/null"};
    add_if_given(command, "-q", submission, "queue");
    add_if_given(command, "-A", submission, "account");
    add_if_given(command, "-P", submission, "project");
    if (const auto limit = wall_time(submission.parameters))
      command.insert(command.end(), {"-l", "h_rt=" + clock_text(*limit)});
    if (const auto size = megabytes_of(submission.parameters))  // It is asked for slot by slot.
      command.insert(command.end(), {"-l", fmt::format("h_vmem={}M", (*size + slots - 1) / slots)});
    command.insert(command.end(), options.begin(), options.end());
    if (!submission.name.empty() || std::ranges::count(options, "-N") == 0)
      command.insert(command.end(), {"-N", submission.name.empty() ? "shoal" : "shoal-" + submission.name});
    command.insert(command.end(), {"-t", fmt::format("1-{}", submission.tasks)});

    const char* const id = "^[0-9]+\\b";
    if (slots == 1 || std::ranges::count(options, "-pe") > 0)
      return qsub_script("qsub " + words(command), id);
    return fmt::format(
        "{}environment={}\n[[ $environment ]] || environment=$(choose {}) || exit\n{}", choose_environment,
        word(value_of(submission.parameters, "parallel_environment")),
        submission.mpi_procs > 1 ? "'mpi|orte' 'fill_up|round_robin'" : "'smp|openmp' pe_slots",
        qsub_script(fmt::format("qsub -pe \"$environment\" {} {}", slots, words(command)), id));
  }

  std::vector<JobId> jobs_in(std::string_view receipt, std::size_t tasks) const override {
    std::vector<JobId> jobs;
    for (std::size_t task = 1; task <= tasks; ++task)
      jobs.push_back(fmt::format("{}.{}", trimmed(receipt), task));
    return jobs;
  }

  bool is_silence(std::string_view complaint) const override { return tells_of_silence(complaint); }

  std::string find_script(const std::string& name) const override {
    return fmt::format(R"sh(said=$(qstat -j {} 2>&1)
if [[ $said =~ job_number:\ *([0-9]+) ]]; then echo "${{BASH_REMATCH[1]}}" && exit; fi
[[ $said == *"do not exist"* ]] || {{ echo "$said" >&2; exit 1; }})sh",
                       word("shoal-" + name));
  }

  std::string poll_script(const std::vector<JobId>& jobs) const override {
    std::set<std::string> arrays;
    for (const JobId& job : jobs) arrays.insert(job.substr(0, job.find('.')));
    return fmt::format("set -- {}{}", words({arrays.begin(), arrays.end()}), list_jobs);
  }

  JobStates states_in(std::string_view answer) const override {
    if (!trimmed(answer).ends_with("</job_info>")) throw Error("qstat's list of jobs is not whole");
    const auto now = moment_in(element(answer, "<now"));
    JobStates states;
    for (std::size_t at = 0; (at = answer.find("<job_list", at)) != answer.npos; ++at) {
      const std::string_view job = answer.substr(at, answer.find("</job_list>", at) - at);
      const std::string_view task = element(job, "<tasks");
      if (task.find_first_not_of("0123456789") != task.npos)
        throw Error("qstat listed the tasks {} together, which is not what it was asked for", task);
      JobState state = state_of(element(job, "<state"));
      const auto start = moment_in(element(job, "<JAT_start_time"));
      const std::string limit(element(job, "<hard_request"));
      const auto allowed =
          limit.find(':') != limit.npos ? duration_in(limit) : believable(std::atof(limit.c_str()));
      if (state.phase == Phase::running && now && start && allowed > std::chrono::seconds(0))
        state.time_left = believable(static_cast<double>((*start + *allowed - *now).count()));
      states[fmt::format("{}.{}", element(job, "<JB_job_number"), task)] = state;
    }
    return states;
  }

  std::string cancel_script() const override {
    return qdel_script("does not exist|do not exist|for deletion|has deleted|already in deletion|^$");
  }
};

}  // namespace

std::unique_ptr<Scheduler> make_grid_engine() {
  return std::make_unique<GridEngine>();
}

}  // namespace shoal::hosts
