#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "core/evaluator.hpp"

namespace shoal::pool {

/// Durations, counted by their order of magnitude.
struct Histogram {
  static constexpr std::array bounds{1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4};

  void add(Clock::duration duration) {
    ++counts[std::ranges::lower_bound(bounds, seconds(duration)) - bounds.begin()];
    total += duration;
  }

  std::array<std::size_t, bounds.size() + 1> counts{};  ///< Up to each bound, and past the last.
  std::chrono::duration<double> total{};
};

/// What has become of a pool's evaluations. Each point of a batch is one.
struct Tally {
  std::size_t answered = 0;  ///< With a result.
  std::size_t errors = 0;    ///< With the model's error.
  std::size_t lost = 0;
  std::size_t refused = 0;  ///< Because the queue was full.
  std::size_t dropped = 0;  ///< While they waited, because the client had left.
  std::size_t retries = 0;
  Histogram waits;
  Histogram solves;
};

}  // namespace shoal::pool
