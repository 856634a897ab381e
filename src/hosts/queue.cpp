#include "hosts/queue.hpp"

#include "hosts/script.hpp"

namespace shoal::hosts {

std::vector<JobId> Queue::submit(const Submission& submission) {
  const Outcome outcome = host_.run(
      fmt::format(R"sh(folder={} logs={}
cd {} && mkdir -p "${{logs:-.}}" && file=$(mktemp "$folder/job-XXXXXX") && printf %s {} >"$file" || exit
set -- "$file"
receipt=$(eval {}) || exit
echo "$receipt" >>"$folder/ledger"
echo "$receipt")sh",
                  word(folder_), word(submission.log_folder), word(submission.directory),
                  word(scheduler_.job_file(submission)), word(scheduler_.submit_script(submission))),
      Host::usual_patience);
  if (outcome.status != 0) {
    if (scheduler_.is_silence(outcome.errors)) throw Unreachable("{}", outcome.complaint());
    throw Error("{}", outcome.complaint());
  }
  std::vector<JobId> jobs = scheduler_.jobs_in(outcome.output, submission.tasks);
  if (jobs.size() != submission.tasks)
    throw Error("{} of {} jobs were started", jobs.size(), submission.tasks);
  return jobs;
}

JobStates Queue::poll(const std::vector<JobId>& jobs) {
  JobStates listed = scheduler_.states_in(answer_to(scheduler_.poll_script(jobs)));
  JobStates states;
  for (const JobId& job : jobs) states[job] = listed[job];
  return states;
}

void Queue::cancel(const std::vector<JobId>& jobs) {
  answer_to(fmt::format("set -- {}\n{}", words(jobs), scheduler_.cancel_script()));
}

std::string Queue::cancel_all_script() const {
  return fmt::format("set -f; set -- $(cat {} 2>/dev/null); set +f\n{}", word(folder_ + "/ledger"),
                     scheduler_.cancel_script());
}

std::string Queue::answer_to(const std::string& script) {
  Outcome outcome = host_.run(script, Host::usual_patience);
  if (outcome.status != 0) throw Unreachable("{}", outcome.complaint());
  return std::move(outcome.output);
}

}  // namespace shoal::hosts
