#pragma once

#include <limits>
#include <span>
#include <string>

#include "core/evaluator.hpp"

namespace shoal::infer {

struct LevelTally {
  std::size_t evaluations = 0;  ///< Every solve, in any phase.
  std::size_t unused = 0;       ///< Of those, made ahead on a path that no chain took.
  std::size_t gradients = 0;    ///< Requests for a derivative, which are no evaluations.
  std::size_t gradient_failures = 0;
  std::size_t failures = 0;  ///< Errors, and outputs that are not finite.
  std::string last_failure;
  double seconds = 0;     ///< The solves' total time; on a cheap level, estimated from a sample.
  std::size_t steps = 0;  ///< After warm-up.
  std::size_t moves = 0;

  /// Unlike `evaluations`, this does not depend on the number of servers.
  std::size_t used() const { return evaluations - unused; }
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

/// A state of one level after warm-up. The spans last only as long as the call that is given them.
struct Draw {
  std::size_t level;
  std::size_t chain;
  std::span<const double> parameters;  ///< All of the problem's, even those that this level's model lacks.
  double log_density;                  ///< Of this level, as corrected, up to a constant.
  std::span<const double> outputs;     ///< As corrected. Empty where a coarser level failed.
  bool moved;
};

/// Watches a study. It is called on the thread that runs the study.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_solve(std::size_t /*level*/, const Outcome& /*outcome*/) {}
  /// The draws of one chain and level come in order, but chains interleave as their solves finish. In
  /// the end all chains have equally many on a level. A surrogate's are thinned; a skipped level has none.
  virtual void on_draw(const Draw& /*draw*/) {}
  /// At the start of each phase, and about ten times a second.
  virtual void on_progress(const Progress& /*progress*/) {}
};

}  // namespace shoal::infer
