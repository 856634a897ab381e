#include "surrogate/design.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace shoal::surrogate {

Vectors latin_hypercube(std::size_t count, std::size_t dimensions, RandomStream random) {
  Vectors points(count, Vector(dimensions));
  std::vector<std::size_t> slices(count);
  std::iota(slices.begin(), slices.end(), 0);
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    // Not std::shuffle, whose result differs between standard libraries.
    for (std::size_t i = 0; i < count; ++i) {
      std::swap(slices[i], slices[i + random.below(count - i)]);
      points[i][axis] = (static_cast<double>(slices[i]) + random.uniform()) / static_cast<double>(count);
    }
  }
  return points;
}

std::vector<std::size_t> farthest_points(const Vectors& candidates, const Vectors& taken, std::size_t count) {
  Vector clearance(candidates.size(), std::numeric_limits<double>::infinity());
  const auto take = [&](const Vector& point) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const double distance_squared =
          std::inner_product(point.begin(), point.end(), candidates[i].begin(), 0.0, std::plus<>{},
                             [](double a, double b) { return (a - b) * (a - b); });
      clearance[i] = std::min(clearance[i], distance_squared);
    }
  };
  std::ranges::for_each(taken, take);

  std::vector<std::size_t> picked;
  while (picked.size() < count) {
    const auto farthest = std::ranges::max_element(clearance);
    if (farthest == clearance.end() || *farthest == 0) break;
    picked.push_back(farthest - clearance.begin());
    take(candidates[picked.back()]);
  }
  return picked;
}

}  // namespace shoal::surrogate
