#pragma once

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace shoal::surrogate {

/// Points in the unit cube, with exactly one in each of `count` equal slices of every axis.
Vectors latin_hypercube(std::size_t count, std::size_t dimensions, RandomStream random);

/// The indices of up to `count` distinct candidates, each as far as can be from the points in
/// `taken` and from those picked before it.
std::vector<std::size_t> farthest_points(const Vectors& candidates, const Vectors& taken, std::size_t count);

}  // namespace shoal::surrogate
