#pragma once

#include "core/random.hpp"
#include "infer/covariance.hpp"

namespace shoal::infer {

/// A smooth, heavy-tailed likeness of a density: Student's t with the mean and covariance of a sample
/// from it, and about as high as it is there.
class Envelope {
 public:
  Envelope() = default;
  /// A little of `jitter` keeps the covariance of a small sample positive definite.
  Envelope(const Vectors& sample, const Vector& log_densities, const Covariance& jitter);

  double log_density(const Vector& x) const;
  /// A normal point with the sample's mean and covariance.
  Vector draw(RandomStream& random) const;

 private:
  Vector centre_;
  Covariance spread_;
  double log_height_ = 0;
};

}  // namespace shoal::infer
