#pragma once

#include <functional>

#include "hyperbolic/grid.hpp"
#include "hyperbolic/tiles.hpp"

namespace shoal::hyperbolic {

enum Side { low, high };

constexpr Side opposite(Side side) {
  return side == low ? high : low;
}

/// Neighbouring tiles of a strip, to be advanced along its axis.
template <class T>
struct Run {
  Axis axis;
  int strip;
  Range tiles;
  int cells;  ///< Along the axis.
  int lines;  ///< Across the strip; any more only pad its tiles.
  Ends ends;
  /// Where another thread carries the run on, these replace `ends`: the old cells beyond the low
  /// and the high end, nearest first, as one row per field.
  std::array<const typename Tiles<T>::Row*, 2> beyond;
  T step_over_spacing;
};

/// A system of equations with its Riemann solver, compiled for this CPU: see `make_kernel`.
template <class T>
struct Kernel {
  int unknowns;
  int fields;  ///< The unknowns, then the parameters, which never change.
  /// Advances the run, and returns the fastest wave speed in it.
  std::function<T(Tiles<T>&, const Run<T>&)> advance;
};

}  // namespace shoal::hyperbolic
