#pragma once

#include <array>
#include <cstdint>

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace shoal::surrogate {

/// Sobol's sequence, with the direction numbers of Joe and Kuo (2008) and Owen's nested scrambling.
/// Each point is uniform on the unit cube, and the first 2^m have one in each of 2^m equal slices of
/// every axis. Different streams give independent sequences.
class SobolSequence {
 public:
  static constexpr std::size_t max_dimensions = 3667;

  /// Throws InputError for more than `max_dimensions`.
  SobolSequence(std::size_t dimensions, RandomStream random);

  /// Strictly inside the cube, so that quantiles stay finite.
  Vector point(std::uint32_t index) const;

 private:
  struct Axis {
    std::array<std::uint32_t, 32> directions;
    std::uint64_t key;
  };

  std::vector<Axis> axes_;
};

}  // namespace shoal::surrogate
