#pragma once

#include "core/random.hpp"
#include "infer/covariance.hpp"

namespace shoal::infer {

/// A smooth, heavy-tailed likeness of a density: Student's t with the mean and covariance of a sample
/// from it, and about as high as it is there.
class Envelope {
 public:
  Envelope() = default;
  /// The sample is worth `independent_points`. The fewer they are, the more the guess of its covariance
  /// counts.
  Envelope(const Vectors& sample, const Vector& log_densities, const Covariance& guess,
           double independent_points);

  /// An envelope that lies half here and half on the sample, and is as high as that.
  Envelope covering(const Vectors& sample, const Vector& log_densities) const;

  bool empty() const { return centre_.empty(); }
  const Vector& centre() const { return centre_; }
  const Covariance& spread() const { return spread_; }
  double distance_squared(const Vector& u) const { return spread_.distance_squared(u, centre_); }

  double log_density(const Vector& u) const;
  /// The logarithm of its integral, up to a constant that depends on the dimension alone.
  double log_mass() const { return log_height_ + spread_.log_volume(); }
  Vector gradient(const Vector& u) const;
  void draw(RandomStream& random, Vector& u) const;

 private:
  double power() const;
  void rise_to(const Vectors& sample, const Vector& log_densities);

  Vector centre_;
  Covariance spread_;
  double log_height_ = 0;
};

}  // namespace shoal::infer
