#pragma once

#include <functional>

#include "explore/statistics.hpp"

namespace shoal::explore {

/// One term of a telescoping sum over levels: an output on one level and, at the same points, on the level
/// before. The first term has no coarse values. A value that is not finite is a failure.
struct Term {
  Vector fine;
  Vector coarse;

  /// Of `f` on the two levels; NaN where either failed.
  Vector differences(const std::function<double(double)>& f = std::identity{}) const;
};

/// What a sample says of one output on its finest level. Plain Monte Carlo has just one term.
/// Moments are those of the solves that succeeded.
class OutputSample {
 public:
  /// With `replicates`, the points take turns among that many independent sets; otherwise each is
  /// independent. With `bounds_failures`, intervals of probabilities and quantiles hold wherever the failures
  /// would lie.
  OutputSample(const std::vector<Term>& terms, std::size_t replicates, bool bounds_failures);

  Estimate mean() const;
  Estimate sd() const;
  /// The probability of a value above the threshold.
  Estimate exceedance(double threshold) const;
  /// An end of the interval is infinite if the sample is too small to bound it.
  std::vector<Estimate> quantiles(const Vector& probabilities) const;

  /// Whether a few extreme values carry the mean, so that its interval cannot be trusted.
  bool rests_on_few() const;

 private:
  struct Expectation {
    Estimate estimate;
    double skewness;  // Of the estimate.
  };

  Expectation expectation(const std::function<double(double)>& f) const;
  /// Its interval is symmetric, and ignores failures.
  Estimate share_above(double threshold) const;
  double unseen_share(double threshold) const;

  const std::vector<Term>& terms_;
  std::size_t replicates_;
  double failed_share_ = 0;
  mutable Vector sorted_base_;  // The first term's finite values; sorted if there are other terms.
};

}  // namespace shoal::explore
