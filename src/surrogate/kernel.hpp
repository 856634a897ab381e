#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/vectors.hpp"
#include "surrogate/matrix.hpp"

namespace shoal::surrogate {

/// With r the distance in length scales:
enum class Family {
  matern32,  ///< (1 + s) exp(-s), where s = sqrt(3) r
  matern52,  ///< (1 + s + s^2/3) exp(-s), where s = sqrt(5) r
  rbf,       ///< exp(-s^2), where s = r / sqrt(2)
};

constexpr std::array<std::string_view, 3> family_names{"matern32", "matern52", "rbf"};

/// Throws InputError for an unknown name.
Family family_named(std::string_view name);

/// The correlation between a fixed set of points and any other point.
class Kernel {
 public:
  Kernel(Family family, const Vectors& points, const Vector& length_scales);

  /// The length that output buffers need. Their entries past the points are set to zero.
  std::size_t padded_size() const { return coordinates_.rows(); }

  /// Fills in the correlation of `x` with each point, from the block that holds point `first` on.
  /// If `slopes` is given, it gets the correlations' derivatives by -s^2/2.
  void correlate(std::span<const double> x, std::size_t first, double* correlations,
                 double* slopes = nullptr) const;

  /// Every point's coordinate on one axis, in units of s.
  const double* axis(std::size_t index) const { return coordinates_.column(index); }
  /// How many units of s make one unit of an axis.
  double stretch(std::size_t index) const { return stretches_[index]; }

 private:
  Family family_;
  std::size_t size_;
  Vector stretches_;
  Matrix coordinates_;
};

}  // namespace shoal::surrogate
