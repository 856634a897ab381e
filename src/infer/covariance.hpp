#pragma once

#include <span>

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace shoal::infer {

/// A positive definite matrix, kept as its Cholesky factor L. A diagonal one stays linear in cost.
class Covariance {
 public:
  Covariance() = default;
  static Covariance diagonal(const Vector& variances);
  /// Throws InputError unless the rows are square, symmetric and positive definite.
  static Covariance full(const Vectors& rows);

  std::size_t size() const { return size_; }
  double variance(std::size_t index) const;

  /// Fills `x` with a normal point of this covariance.
  void draw(const Vector& mean, RandomStream& random, Vector& x) const;
  /// Replaces x by the inverse of L times x.
  void whiten(std::span<double> x) const;
  /// The squared Mahalanobis distance between two points.
  double distance_squared(Vector x, const Vector& centre) const;

  Covariance scaled(double factor) const;
  Covariance plus_diagonal(const Vector& variances) const;
  /// Moves the shape towards that of the deviations, by a weight below 1, and leaves the overall size alone.
  Covariance reshaped(const Vectors& deviations, double weight) const;

 private:
  Covariance(std::size_t size, Vector factor) : size_(size), factor_(std::move(factor)) {}
  bool is_diagonal() const { return factor_.size() == size_; }

  std::size_t size_ = 0;
  Vector factor_;  // The diagonal alone, or all of L row by row.
};

}  // namespace shoal::infer
