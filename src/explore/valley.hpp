#pragma once

#include "core/vectors.hpp"

namespace shoal::explore {

/// The directions in which the lower points spread, narrowest first, as the rows of a linear map. They are
/// orthogonal when each axis is measured in its unit.
Vectors valley_axes(const Vectors& points, const Vector& values, const Vector& units);

}  // namespace shoal::explore
