#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace shoal::hosts {

/// How to run a campaign's jobs on one host.
struct HostSpec {
  std::string name;
  std::string ssh;        ///< What the user's ssh calls it. Empty for this machine.
  std::string scheduler;  ///< One of `scheduler_names`.
  /// Where jobs work: absolute, or within the home there. If empty, they work in the result tree itself.
  std::string work_dir;
  std::string mounted_work_dir;  ///< The same folder as this machine sees it, if it does.
  std::string setup;             ///< For bash, before anything else in a job, such as "module load gcc".
  /// With a scheduler, how many of its jobs may be queued or running. Without, how many runs go at a time.
  std::optional<std::size_t> max_jobs;
  std::optional<double> polling_seconds;

  bool operator==(const HostSpec&) const = default;
};

}  // namespace shoal::hosts
