#pragma once

#include <span>

#include "core/vectors.hpp"

namespace shoal::surrogate {

/// The Matern 5/2 correlation between a fixed set of points and any other point:
/// (1 + s + s^2/3) exp(-s), where s is sqrt(5) times the distance in length scales.
class Matern {
 public:
  Matern(const Vectors& points, const Vector& length_scales);

  /// The length that output buffers need: the number of points, rounded up to whole SIMD vectors.
  std::size_t padded_size() const { return padded_size_; }

  /// Fills in the correlation of `x` with each point from `first` on; a few before it may be set too.
  /// If `slopes` is given, it gets the factor that turns a squared entry of `axis` differences into
  /// the derivative of the correlation by that axis's log length scale.
  void correlate(std::span<const double> x, std::size_t first, double* correlations,
                 double* slopes = nullptr) const;

  /// Every point's coordinate on one axis, in units of s.
  const double* axis(std::size_t index) const { return coordinates_.data() + index * padded_size_; }

 private:
  std::size_t padded_size_;
  Vector stretches_;    // sqrt(5) over each length scale.
  Vector coordinates_;  // Axis by axis.
};

}  // namespace shoal::surrogate
