#pragma once

#include <cstddef>
#include <vector>

#include "core/json.hpp"

namespace shoal {

using Vector = std::vector<double>;
using Vectors = std::vector<Vector>;
using Sizes = std::vector<std::size_t>;

/// Cuts the numbers into vectors of these sizes, whose total must be their count.
Vectors split(const Vector& numbers, const Sizes& sizes);
Vector join(const Vectors& vectors);
/// The columns of equally long rows.
Vectors transposed(const Vectors& rows);
std::size_t total(const Sizes& sizes);
/// Throws InputError unless the value is a list of lists of numbers.
Vectors to_vectors(const Json& lists);

}  // namespace shoal
