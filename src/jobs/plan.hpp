#pragma once

#include "hosts/host_spec.hpp"
#include "jobs/ledger.hpp"

// How much work a host takes, and in what portions. No I/O.
namespace shoal::jobs {

/// One kind of job, as one host sees it.
struct Load {
  Demand demand;
  std::size_t held = 0;       ///< Taken, and not ended.
  std::size_t unstarted = 0;  ///< Among those.
  std::size_t batches = 0;
  std::size_t queued_batches = 0;   ///< Those of which nothing has started.
  std::vector<double> running_for;  ///< Seconds, for each job that runs.
};

/// A host without a scheduler.
struct Machine {
  std::size_t cores = 1;
  std::optional<std::size_t> max_jobs;
  double horizon = 1;  ///< For how many seconds it should be able to go on alone.

  std::size_t lanes() const { return max_jobs.value_or(cores); }
  /// How many of these jobs run at a time.
  std::size_t width(const Resources& resources) const;
};

struct Ration {
  std::size_t take = 0;
  std::size_t give_back = 0;  ///< Jobs that have not started, for the other hosts of a group.
};

/// A ration for each load. They come most urgent first.
std::vector<Ration> rations(std::span<const Load> loads, const Machine& machine);

/// What a scheduler gives to a job with some host parameters.
struct Allocation {
  std::optional<double> wall_seconds;
  std::size_t cores = 1;
};

/// How many of a scheduler's jobs may be queued or running, unless the host says.
constexpr std::size_t default_max_jobs = 200;

/// How many jobs of a pack run side by side.
std::size_t pack_width(const Resources& resources, const Allocation& allocation);
/// How many jobs it takes to keep a host busy. A scheduler has no known end, and gets a modest number.
std::size_t slots_on(const hosts::HostSpec& host, std::size_t cores, const Resources& resources, bool packed);
/// The sizes of the packs to submit next, at most `room` of the host's `max_jobs`.
std::vector<std::size_t> pack_sizes(const Load& load, const Allocation& allocation, std::size_t room,
                                    std::size_t max_jobs);
/// Whether the jobs that wait in an automatic pack should go elsewhere, since even the youngest of those that
/// run there is taking far longer than was thought.
bool is_stuck(double youngest_seconds, std::optional<double> expected_seconds);

}  // namespace shoal::jobs
