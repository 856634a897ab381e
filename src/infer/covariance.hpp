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
  /// The logarithm of L's determinant.
  double log_volume() const;

  /// Each of these replaces x by a product: with L, its transpose, its inverse, and that one's transpose.
  void colour(std::span<double> x) const;
  void colour_transposed(std::span<double> x) const;
  void whiten(std::span<double> x) const;
  void whiten_transposed(std::span<double> x) const;
  /// Fills `x` with a normal point of this covariance, with its deviation multiplied by `stretch`.
  void draw(const Vector& mean, RandomStream& random, Vector& x, double stretch = 1) const;
  /// The squared Mahalanobis distance between two points.
  double distance_squared(const Vector& x, const Vector& centre) const;

  Covariance scaled(double factor) const;
  /// The mean square of the deviations, with a weight below 1, and this covariance with the rest.
  Covariance blended(const Vectors& deviations, double weight) const;
  /// Moves the shape towards that of the deviations, by a weight below 1, and leaves the overall size alone.
  Covariance reshaped(const Vectors& deviations, double weight) const;
  /// The covariance of the normal density that best explains both the deviations of some points and those
  /// of the log density's gradients there. It is exact for a normal density,
  /// however badly the points cover it. Unless `in_full`, only this covariance's own axes are stretched.
  Covariance matched(const Vectors& deviations, Vectors gradients, bool in_full) const;

 private:
  Covariance(std::size_t size, Vector factor) : size_(size), factor_(std::move(factor)) {}
  bool is_diagonal() const { return factor_.size() == size_; }
  double pivot(std::size_t i) const { return factor_[is_diagonal() ? i : i * size_ + i]; }
  std::span<const double> row(std::size_t i, std::size_t length) const {
    return {&factor_[i * size_], length};
  }

  std::size_t size_ = 0;
  Vector factor_;  // The diagonal alone, or all of L row by row.
};

/// Over the length of `a`.
double dot(std::span<const double> a, std::span<const double> b);
/// Adds `factor` times `x` to `sums`.
void add_multiple(double factor, std::span<const double> x, std::span<double> sums);
Vector mean_of(const Vectors& points);
Vectors deviations_from(const Vector& centre, Vectors points);

struct Axis {
  Vector direction;  ///< Of length 1.
  double variance;
};

/// The eigenvectors of the deviations' mean square whose eigenvalues exceed `least`. The cost is cubic
/// in the number of deviations, and linear in their length.
std::vector<Axis> principal_axes(const Vectors& deviations, double least);

}  // namespace shoal::infer
