#pragma once

#include <algorithm>

#include "hyperbolic/finite_volume.hpp"

namespace shoal::tsunami {

/// The fields of shallow water. The excess is the depth less the depth at rest: the height of the
/// surface at sea, and the depth of the flood on land. It is small, so float resolves it.
enum Field { excess, discharge_x, discharge_y, bed };

inline double depth_at_rest(double bed_height) {
  return std::max(-bed_height, 0.0);
}

struct Water {
  double gravity = 9.81;
  double dry_depth = 1e-3;   ///< Water no deeper than this stands still.
  double coast_depth = 200;  ///< ADER-DG leaves water no deeper than this to its limiter.
};

/// Shallow water with the augmented Riemann solver, on the best SIMD target of this CPU.
template <class T>
hyperbolic::Kernel<T> shallow_water_kernel(const Water& water);
template <>
hyperbolic::Kernel<float> shallow_water_kernel(const Water& water);
template <>
hyperbolic::Kernel<double> shallow_water_kernel(const Water& water);

}  // namespace shoal::tsunami
