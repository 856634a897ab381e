#pragma once

#include "campaign/change.hpp"

// Replicates that are added until the standard errors of a set's means are small enough. The owner adds them
// in the change that ends a set's last run, so whoever waits never sees a set at rest that is to get more.
namespace shoal::campaign {

struct Aim {
  struct Target {
    std::string result;
    double error;
    bool is_relative;  ///< To the size of the mean.
  };

  static constexpr std::size_t first_runs = 10;

  static Keys keys() { return {"target_se", "max_runs", "budget"}; }
  /// Nothing if the request has no target. Throws InputError.
  static std::optional<Aim> in(const Fields& request);

  std::vector<Target> targets;
  std::optional<std::size_t> max_runs;  ///< Of each set.
  std::optional<std::size_t> budget;    ///< Of all its sets together, with the runs that they had before.
};

/// From now on these sets follow the request's aim. Returns how many runs that adds at once.
std::size_t take_aim(Change& change, const Executable& simulator, const std::vector<Id>& sets,
                     const Fields& request, Key order);
/// For a set of which a run has ended. Returns how many it adds.
std::size_t add_runs_for_aim(Change& change, const Executable& simulator, const Id& set);

/// Gives a set as many runs as it lacks of `count`.
void fill_set(Change& change, const Executable& simulator, const Id& set, std::size_t count, Key order);

}  // namespace shoal::campaign
