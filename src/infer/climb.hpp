#pragma once

#include <functional>

#include "infer/covariance.hpp"

namespace shoal::infer {

/// The log densities at some points, which are solved side by side.
using Heights = std::function<Vector(const Vectors& points)>;

struct Peak {
  Vector u;
  double height;
  Vector widths;  ///< The density's sd along each axis of the climb's shape, in units of that axis.
};

/// Climbs from each start at which the density is above zero, by BFGS with central differences. `shape` is
/// a guess of a peak's covariance, and no stride is longer than about half of `reach` in each coordinate.
/// The differences span a good part of a peak, so they bear a model that is rough or a little noisy.
/// The result has one entry per start; its height is minus infinity if that start had no density.
std::vector<Peak> climb(const Vectors& starts, const Covariance& shape, const Vector& reach,
                        const Heights& heights);

}  // namespace shoal::infer
