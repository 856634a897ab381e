#pragma once

#include <cstdint>
#include <span>

#include "tsunami/raster.hpp"

namespace shoal::tsunami {

/// The sea between two steps, on the grid that Observer::begin announced. It costs nothing until it
/// is read. Each read sets one value for each cell, row after row from the south-west.
class Sea {
 public:
  virtual ~Sea() = default;

  virtual double time() const = 0;
  /// The height of the surface where the bed is below zero, and the depth of the flood elsewhere.
  virtual void read_excess(std::span<float> cells) const = 0;
  /// 1 where ADER-DG's limiter took the last step, else 0. Finite volumes have no limiter cells.
  virtual void read_limited(std::span<std::uint8_t> cells) const = 0;
};

/// Watches one run, from the thread that called it. Watching changes neither steps nor results.
class Observer {
 public:
  virtual ~Observer() = default;

  /// `bed` is the mean height of the bed after the earthquake, in the cells of finite volumes or the
  /// subcells of ADER-DG.
  virtual void begin(const Raster& bed) = 0;
  /// Called at time 0 and after every step. The last call is at the end time exactly.
  virtual void observe(const Sea& sea) = 0;
};

}  // namespace shoal::tsunami
