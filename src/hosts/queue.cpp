#include "hosts/queue.hpp"

#include "core/text.hpp"
#include "hosts/script.hpp"

namespace shoal::hosts {
namespace {

// $stem.busy names the process that submits, so that nobody takes a slow submission for none. That of
// another login node cannot be seen, and gets five minutes.
constexpr const char* refuse_while_busy = R"sh(
if read -r node process 2>/dev/null <"$stem.busy" && [[ $node != "$HOSTNAME" || -d /proc/$process ]] &&
  (($(date +%s) - $(stat -c %Y "$stem.busy" 2>/dev/null || date +%s) < 300)); then
  echo "an earlier submission is still under way" >&2
  exit 1
fi
if [[ -s $stem.receipt ]]; then exec cat "$stem.receipt"; fi
)sh";

// The receipt is kept before it is told, since the connection may have gone.
constexpr const char* submit_once = R"sh(
echo "$HOSTNAME $BASHPID" >"$stem.busy" && printf %s "$text" >"$stem.job" || exit
set -- "$stem.job"
receipt=$(eval "$submit")
status=$?
((status)) || echo "$receipt" >"$stem.receipt"
rm -f "$stem.busy"
echo "$receipt"
exit $status
)sh";

constexpr const char* submit_to_ledger = R"sh(
file=$(mktemp "$folder/job-XXXXXX") && printf %s "$text" >"$file" ||
  { echo "the job's script could not be written into $folder" >&2; exit 1; }
set -- "$file"
receipt=$(eval "$submit") || exit
echo "$receipt" >>"$folder/ledger"
echo "$receipt"
)sh";

/// No shell splits an option, so "-p short" names the partition " short".
std::string advice_on(const std::vector<std::string>& options) {
  for (const std::string& option : options) {
    const bool joined = option.find(" -") != option.npos || option.find(' ') < option.find('=');
    if (option.starts_with('-') && joined)
      return fmt::format("\nThe option \"{}\" is passed as one argument. If it is several, give each apart",
                         option);
  }
  return "";
}

}  // namespace

std::vector<JobId> Queue::submit(const Submission& submission) {
  scheduler_.check(submission.all_options());
  const bool named = !submission.name.empty();
  const std::string enter = fmt::format("cd {} && mkdir -p {} || exit\n", word(submission.directory),
                                        word(submission.log_folder.empty() ? "." : submission.log_folder));
  const Outcome outcome = host_.run(
      fmt::format("folder={} text={} submit={}\n{}", word(folder_), word(scheduler_.job_file(submission)),
                  word(scheduler_.submit_script(submission)),
                  named ? fmt::format("stem={}\nmkdir -p \"$folder\" || exit{}{}{}", stem_of(submission.name),
                                      refuse_while_busy, enter, submit_once)
                        : enter + submit_to_ledger),
      Host::usual_patience);
  if (outcome.status == 0) return jobs_in(outcome.output, submission.tasks);

  // Words alone do not prove a refusal: the scheduler must also answer that it has no such job.
  if (named) {
    try {
      if (auto jobs = find(submission.name, submission.tasks); !jobs.empty()) return jobs;
    } catch (const Unreachable&) {
      throw Unreachable("{}", outcome.complaint());
    }
  }
  if (scheduler_.is_silence(outcome.errors)) throw Unreachable("{}", outcome.complaint());
  throw Error("{}{}", outcome.complaint(), advice_on(submission.options));
}

std::vector<JobId> Queue::find(const std::string& name, std::size_t tasks) {
  const std::string receipt =
      answer_to(fmt::format(R"sh(stem={}{}receipt=$(eval {}) || exit
[[ -z $receipt ]] || echo "$receipt" 2>/dev/null >"$stem.receipt"
echo "$receipt")sh",
                            stem_of(name), refuse_while_busy, word(scheduler_.find_script(name))));
  return trimmed(receipt).empty() ? std::vector<JobId>{} : jobs_in(receipt, tasks);
}

JobStates Queue::poll(const std::vector<JobId>& jobs) {
  if (jobs.empty()) return {};
  const std::string answer = answer_to(scheduler_.poll_script(jobs));
  try {
    JobStates listed = scheduler_.states_in(answer);
    JobStates states;
    for (const JobId& job : jobs) states[job] = listed[job];
    return states;
  } catch (const Error& confusion) {
    throw Unreachable("{}", confusion.what());
  }
}

void Queue::cancel(const std::vector<JobId>& jobs) {
  answer_to(fmt::format("set -- {}\n{}", words(jobs), scheduler_.cancel_script()));
}

std::string Queue::cancel_all_script() const {
  return fmt::format("set -f; set -- $(cat {} 2>/dev/null); set +f\n{}", word(folder_ + "/ledger"),
                     scheduler_.cancel_script());
}

std::string Queue::forget_script(const std::string& name) const {
  return fmt::format("rm -rf -- {}.{{job,job.env,job.d,receipt,busy}}\n", stem_of(name));
}

std::string Queue::stem_of(const std::string& name) const {
  return word(folder_ + '/' + name);
}

std::vector<JobId> Queue::jobs_in(std::string_view receipt, std::size_t tasks) const {
  std::vector<JobId> jobs = scheduler_.jobs_in(receipt, tasks);
  if (jobs.size() != tasks) throw Error("{} of {} jobs were started", jobs.size(), tasks);
  return jobs;
}

std::string Queue::answer_to(const std::string& script) {
  Outcome outcome = host_.run(script, Host::usual_patience);
  if (outcome.status != 0) throw Unreachable("{}", outcome.complaint());
  return std::move(outcome.output);
}

}  // namespace shoal::hosts
