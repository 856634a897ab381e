#pragma once

#include <span>

#include "hyperbolic/dg_kernel.hpp"
#include "tsunami/water.hpp"

namespace shoal::tsunami {

/// Shallow water for ADER-DG, with the augmented Riemann solver in the subcells.
hyperbolic::DgKernels shallow_water_equations(const Water& water);

/// Whether a cell with these subcells must always be limited: it is dry or shallow in part, or a
/// polynomial cannot follow its bed.
bool needs_subcells(const Water& water, const hyperbolic::Basis& basis, std::span<const double> subcells);

}  // namespace shoal::tsunami
