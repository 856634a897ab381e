#pragma once

#include <optional>

#include "core/vectors.hpp"

namespace shoal::surrogate {

struct Hyperparameters {
  Vector length_scales;
  double nugget = 0;  ///< The variance of independent noise, as a share of the signal's.
};

/// A Gaussian process conditioned on its data. Each output has its own constant mean and signal
/// variance, whose best values have closed forms and so need no search.
struct Conditioned {
  /// The negative log marginal likelihood, summed over the outputs.
  double cost = 0;
  /// Of the cost, by each log length scale and then by the log nugget.
  Vector gradient;
  Vector means;
  /// Per output: a prediction is the mean plus these times the correlations with the points.
  Vectors weights;
  /// Per output and point: the value, less what the other points predict for it.
  Vectors leave_one_out;
};

/// `outputs` holds one column of values per output, none of them constant. Returns nothing if
/// round-off leaves the correlation matrix without a Cholesky factor.
std::optional<Conditioned> condition(const Vectors& points, const Vectors& outputs,
                                     const Hyperparameters& hyperparameters);

}  // namespace shoal::surrogate
