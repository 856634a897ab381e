#pragma once

#include <span>

#include "hyperbolic/dg_kernel.hpp"
#include "tsunami/water.hpp"

namespace shoal::tsunami {

/// Shallow water for ADER-DG, with the augmented Riemann solver in the subcells.
hyperbolic::DgKernels shallow_water_equations(const Water& water);

/// Whether a cell with these subcells is dry or shallow in part, and so must always be limited.
bool is_coast(const Water& water, std::span<const double> subcells);

}  // namespace shoal::tsunami
