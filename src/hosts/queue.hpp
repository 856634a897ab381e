#pragma once

#include "hosts/host.hpp"
#include "hosts/scheduler.hpp"

namespace shoal::hosts {

/// Our jobs with the scheduler of one host. Each call blocks for one round trip, and throws Unreachable if
/// the host or the scheduler leaves its outcome open.
class Queue {
 public:
  /// `folder` is absolute, on the host, and must exist by the first submission. It gets the job files, and a
  /// ledger of what was submitted that does not depend on any reply reaching us.
  Queue(Host& host, const Scheduler& scheduler, std::string folder)
      : host_(host), scheduler_(scheduler), folder_(std::move(folder)) {}

  /// Throws Error, in the scheduler's words, if it refuses.
  std::vector<JobId> submit(const Submission& submission);
  /// The state of each of the jobs.
  JobStates poll(const std::vector<JobId>& jobs);
  void cancel(const std::vector<JobId>& jobs);

  /// A script that cancels whatever the ledger lists.
  std::string cancel_all_script() const;

 private:
  std::string answer_to(const std::string& script);

  Host& host_;
  const Scheduler& scheduler_;
  const std::string folder_;
};

}  // namespace shoal::hosts
