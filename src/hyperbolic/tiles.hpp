#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "hyperbolic/grid.hpp"

namespace shoal::hyperbolic {

/// Cells along each side of a tile. It is the same on every SIMD target, so that the same cells
/// sleep and results agree to the bit.
inline constexpr int tile_side = 16;

/// How many cells on each side take part in a cell's update.
inline constexpr int stencil_reach = 3;

/// The indices from `begin` up to, but without, `end`.
struct Range {
  int begin, end;
};

/// The fields of a grid, in square tiles. A sweep along an axis wants the cells across that axis
/// side by side in a vector, so each tile is stored facing one axis and is transposed on demand.
template <class T>
class Tiles {
 public:
  struct alignas(64) Row {
    std::array<T, tile_side> lanes;
  };

  Tiles(const Grid& grid, int fields)
      : fields_(fields),
        counts_{(grid.cells[x_axis] + tile_side - 1) / tile_side,
                (grid.cells[y_axis] + tile_side - 1) / tile_side},
        facing_(size(), y_axis),
        rows_(size() * tile_side * fields) {}

  int count(Axis axis) const { return counts_[axis]; }
  std::size_t size() const { return static_cast<std::size_t>(counts_[x_axis]) * counts_[y_axis]; }
  std::size_t index(int column, int row) const { return row * counts_[x_axis] + column; }
  /// A strip is a line of tiles along an axis.
  std::size_t index(Axis axis, int strip, int place) const {
    return axis == x_axis ? index(place, strip) : index(strip, place);
  }

  Axis& facing(std::size_t tile) { return facing_[tile]; }
  /// A tile's rows: for each position along the axis that it faces, one row per field.
  Row* rows(std::size_t tile) { return &rows_[tile * tile_side * fields_]; }

  /// The value in cell (i, j) of a tile, whichever way it faces.
  T at(std::size_t tile, int i, int j, int field) const {
    if (facing_[tile] == x_axis) std::swap(i, j);
    return rows_[(tile * tile_side + j) * fields_ + field].lanes[i];
  }

  Row row_along_x(std::size_t tile, int j, int field) const {
    if (facing_[tile] == y_axis) return rows_[(tile * tile_side + j) * fields_ + field];
    Row row;
    for (int i = 0; i < tile_side; ++i) row.lanes[i] = at(tile, i, j, field);
    return row;
  }

  /// Whether any unknown is beyond its limit in these cells of a tile.
  bool disturbed(std::size_t tile, Range x, Range y, std::span<const double> limits) const {
    if (facing_[tile] == x_axis) std::swap(x, y);
    for (std::size_t unknown = 0; unknown < limits.size(); ++unknown) {
      const T limit = static_cast<T>(limits[unknown]);
      for (int j = y.begin; j < y.end; ++j) {
        const auto& lanes = rows_[(tile * tile_side + j) * fields_ + unknown].lanes;
        if (std::any_of(lanes.begin() + x.begin, lanes.begin() + x.end,
                        [&](T value) { return std::abs(value) > limit; }))
          return true;
      }
    }
    return false;
  }

 private:
  int fields_;
  std::array<int, 2> counts_;
  std::vector<Axis> facing_;
  std::vector<Row> rows_;
};

}  // namespace shoal::hyperbolic
