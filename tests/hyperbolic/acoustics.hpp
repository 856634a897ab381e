#pragma once

#include "hyperbolic/finite_volume.hpp"

namespace shoal::acoustics {

/// Sound of unit density, in the fields pressure, u and v: a system that is not shallow water.
hyperbolic::Kernel<double> kernel(double sound_speed);

}  // namespace shoal::acoustics
