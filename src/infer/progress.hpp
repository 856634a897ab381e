#pragma once

#include <limits>
#include <string>

#include "core/evaluator.hpp"

namespace shoal::infer {

struct LevelTally {
  std::size_t evaluations = 0;  ///< Every solve, in any phase.
  std::size_t failures = 0;     ///< Errors, and outputs that are not finite.
  std::string last_failure;
  double seconds = 0;     ///< The solves' total time; on a cheap level, estimated from a sample.
  std::size_t steps = 0;  ///< After warm-up.
  std::size_t moves = 0;

  double seconds_per_solve() const { return seconds / static_cast<double>(evaluations); }
  double acceptance() const { return static_cast<double>(moves) / static_cast<double>(steps); }
};

struct Progress {
  std::string phase;
  /// The work of this phase, in any unit. While sampling until converged, `total` is a forecast.
  double done = 0;
  double total = 0;
  std::vector<LevelTally> levels;
  std::size_t reused = 0;  ///< Solves that came from a log.
  /// Of the worst parameter, at the last test.
  double ess = std::numeric_limits<double>::quiet_NaN();
  double r_hat = std::numeric_limits<double>::quiet_NaN();
};

/// Watches a study. It is called on the thread that runs the study.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_solve(std::size_t /*level*/, const Outcome& /*outcome*/) {}
  /// At the start of each phase, and about ten times a second.
  virtual void on_progress(const Progress& /*progress*/) {}
};

}  // namespace shoal::infer
