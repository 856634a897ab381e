#pragma once

#include "explore/sobol_indices.hpp"

namespace shoal::explore {

/// Of one parameter on one output. An effect is the output's change per unit of the parameter's quantile.
struct Effects {
  Estimate size;  ///< Morris's mu*: the mean of their absolute values.
  double mean;
  double sd;
};

struct Screening {
  std::vector<Effects> effects;
  /// If the output is random: the size that a parameter with no effect would show.
  std::optional<Estimate> noise_floor;
};

/// For each output, from (parameters + 1) solves per sample, and one more for a random model.
std::vector<Screening> screen(Solver& solver, const SensitivityPlan& plan);

}  // namespace shoal::explore
