#pragma once

#include <optional>

#include "surrogate/kernel.hpp"

namespace shoal::surrogate {

struct Hyperparameters {
  Family family = Family::matern52;
  Vector length_scales;
  double nugget = 0;  ///< The variance of independent noise, as a share of the signal's.
};

/// A Gaussian process conditioned on its data. Each output has its own constant mean and signal
/// variance, whose best values have closed forms and so need no search.
struct Conditioned {
  /// The negative log marginal likelihood, summed over the outputs.
  double cost = 0;
  Vector means;
  Vector variances;
  /// A column per output: a prediction is the mean plus these times the correlations with the points.
  Matrix weights;
};

/// The likelihood of fixed data as a function of the hyperparameters. It keeps its matrices between calls.
class MarginalLikelihood {
 public:
  /// `outputs` holds one column of values per output, none of them constant. Both must outlive this.
  MarginalLikelihood(const Vectors& points, const Vectors& outputs);

  /// Returns nothing if round-off leaves the correlation matrix without a Cholesky factor.
  std::optional<Conditioned> condition(const Hyperparameters& hyperparameters);

  // These speak of the last call of `condition`, which must have succeeded.

  /// Of the cost, by each log length scale and then by the log nugget.
  Vector gradient(const Conditioned& process);
  /// Per output and point: the value, less what the other points predict for it.
  Vectors leave_one_out(const Conditioned& process) const;
  /// The upper U for which U U^T is the inverse of the correlation matrix.
  Matrix take_inverse_root() { return std::move(inverse_root_); }

 private:
  const Vectors& points_;
  const Vectors& outputs_;
  Hyperparameters hyperparameters_;
  Matrix factor_;
  Matrix inverse_root_;
};

}  // namespace shoal::surrogate
