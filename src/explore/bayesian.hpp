#pragma once

#include <set>

#include "explore/improvement.hpp"
#include "explore/trial.hpp"

namespace shoal::explore {

/// What a method knows when it is asked for a point.
struct Situation {
  const Trials& done;
  const Trials& running;
  bool is_noisy;
  double tolerance;  ///< A gain that is too small to seek.
  double ceiling;    ///< A value above it is a penalty, such as 1e30, which would swamp a process.

  bool is_unusable(const Trial& trial) const { return trial.failed() || trial.value > ceiling; }
};

/// Bayesian optimisation by expected improvement, on two scales. One process of the whole cube finds
/// basins. Another of one basin's nearest points descends it, far more finely than the first could. Once the
/// best basin is exhausted, the others get their turn. All follows from the trials, and the members only save
/// time, so a search resumes from its log.
class Bayesian {
 public:
  static constexpr std::size_t max_dimensions = 100;

  /// Nothing if the trials give no reason to prefer any point.
  std::optional<Vector> propose(const Situation& now, RandomStream random);
  /// Of a noisy model's trials, the point whose expected value is least. One must have a value.
  Vector most_promising(const Situation& now);

 private:
  using Chosen = std::vector<const Trial*>;

  /// The hyperparameters of one scale's processes.
  struct Memory {
    Landscape::Tuning values;
    Landscape::Tuning along_valley;
    Landscape::Tuning success;
    std::size_t tuned_at = 0;  // In trials.
  };

  /// Processes of some trials.
  struct View {
    Chosen solved;
    Vectors failed;
    Landscape landscape;
    std::optional<Landscape> success;
    Vector units;  // Of the cube's axes.

    std::size_t lowest() const;
  };

  struct Step {
    Vector point;
    double gain;
  };

  static std::optional<View> view_of(const Chosen& trials, const Situation& now, Memory& memory,
                                     bool may_turn = false);
  static std::optional<View> view_around(const Trial& centre, const Vector& units, const Situation& now,
                                         Memory& memory);
  static Step step_in(View& view, const Box& box, std::size_t from, double failure_gap, const Situation& now,
                      RandomStream& random);
  std::optional<Vector> descend_basin(const Trial& centre, const Vector& units, double least_gain,
                                      const Situation& now, Memory& memory, RandomStream& random);

  Memory whole_;
  Memory best_basin_;
  Memory other_basin_;
  std::set<std::size_t> exhausted_;  // The indices of trials from which no descent is worth a solve.
};

}  // namespace shoal::explore
