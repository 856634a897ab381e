#pragma once

#include <span>

#include "tsunami/okada.hpp"
#include "tsunami/raster.hpp"

namespace shoal::tsunami {

/// The summed uplift at each node, to about a millionth of the largest. Any number of threads gives the same.
Raster summed_uplift(std::span<const Subfault> subfaults, Ticks x, Ticks y, int threads);

}  // namespace shoal::tsunami
