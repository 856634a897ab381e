#pragma once

#include <array>
#include <cstddef>

namespace shoal::hyperbolic {

enum Axis { x_axis, y_axis };

enum class Boundary {
  open,  ///< Waves leave: the cells outside copy the last cell inside.
  wall,  ///< Waves reflect: the cells outside mirror those inside.
};

/// What lies before the first cell and after the last cell of a line.
struct Ends {
  Boundary low = Boundary::open;
  Boundary high = Boundary::open;
};

/// A rectangle of equal cells. Each member is indexed by Axis.
struct Grid {
  std::array<int, 2> cells;
  std::array<double, 2> spacing;
  std::array<Ends, 2> ends;

  std::size_t size() const { return static_cast<std::size_t>(cells[x_axis]) * cells[y_axis]; }
};

}  // namespace shoal::hyperbolic
