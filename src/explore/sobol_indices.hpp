#pragma once

#include <optional>

#include "explore/solver.hpp"
#include "explore/statistics.hpp"

namespace shoal::explore {

struct SensitivityPlan {
  std::size_t level = 0;
  std::size_t samples = 0;
  std::uint64_t seed = 0;
};

/// Shares of one output's whole variance, noise included. They are NaN for a constant output.
struct SobolIndices {
  std::vector<Estimate> first;
  std::vector<Estimate> total;    ///< Of the output's mean over the noise.
  std::optional<Estimate> noise;  ///< What no parameter explains, if the output is random.
  double mean = not_a_number;
  double variance = not_a_number;
  bool rests_on_few = false;  ///< A few extreme values make up the variance, so no interval can be trusted.
  /// The root mean square of a surrogate's leave-one-out errors, as a share of the output's sd.
  std::optional<double> surrogate_error;
};

/// For each output, from (parameters + 2) solves per sample, and one more for a random model.
std::vector<SobolIndices> sobol_indices(Solver& solver, const SensitivityPlan& plan);

/// The same from a Gaussian process, for exactly one solve per sample.
std::vector<SobolIndices> sobol_indices_by_surrogate(Solver& solver, const SensitivityPlan& plan);

/// Whether so few values carry the variance that its own error is unknown.
bool variance_rests_on_few(const Moments& moments);

}  // namespace shoal::explore
