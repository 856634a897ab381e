#pragma once

#include <cmath>
#include <numbers>

#include "hyperbolic/dg_kernel.hpp"

namespace shoal::burgers {

/// A user's equation with every term: half of Burgers' u grad(u) as a flux, the other half as a product,
/// and a source of u, x, y and t under which `solution` holds.
hyperbolic::DgKernels equations();

inline double solution(double x, double y, double t) {
  return 1 + 0.3 * std::sin(2 * std::numbers::pi * (x + y - t));
}

}  // namespace shoal::burgers
