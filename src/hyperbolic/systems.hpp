#pragma once

#include "hyperbolic/dg_kernel.hpp"

namespace shoal::hyperbolic {

/// An ideal gas. The fields are density, momentum along x and y, and total energy.
DgKernels euler_equations(double heat_capacity_ratio = 1.4);

struct Medium {
  double density = 1;
  double sound_speed = 1;
};

/// Linear acoustics. The fields are pressure, and velocity along x and y.
DgKernels acoustic_equations(const Medium& medium);

}  // namespace shoal::hyperbolic
