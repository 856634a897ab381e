#pragma once

#include "hosts/host.hpp"
#include "hosts/scheduler.hpp"

namespace shoal::hosts {

/// Our jobs with the scheduler of one host. Each call blocks for one round trip, and throws Unreachable if
/// the host or the scheduler leaves its outcome open.
class Queue {
 public:
  /// `folder` is absolute, on the host, and gets the job files and a record of what was submitted that does
  /// not depend on any reply reaching us. Only a submission with a name makes it if it is missing.
  Queue(Host& host, const Scheduler& scheduler, std::string folder)
      : host_(host), scheduler_(scheduler), folder_(std::move(folder)) {}

  /// Throws Error, in the scheduler's words, if it refuses. Repeating a name that has a receipt submits
  /// nothing, and returns the same jobs.
  std::vector<JobId> submit(const Submission& submission);
  /// The jobs of a submission whose reply was lost. None if neither a receipt nor the scheduler knows the
  /// name: it was never accepted, or unknown to its submitter it was, and has ended.
  std::vector<JobId> find(const std::string& name, std::size_t tasks);
  /// The state of each of the jobs.
  JobStates poll(const std::vector<JobId>& jobs);
  void cancel(const std::vector<JobId>& jobs);

  /// A script that cancels whatever was submitted without a name.
  std::string cancel_all_script() const;
  /// A script that removes the files of a submission with a name, once its jobs have ended.
  std::string forget_script(const std::string& name) const;

 private:
  std::string stem_of(const std::string& name) const;
  std::vector<JobId> jobs_in(std::string_view receipt, std::size_t tasks) const;
  std::string answer_to(const std::string& script);

  Host& host_;
  const Scheduler& scheduler_;
  const std::string folder_;
};

}  // namespace shoal::hosts
