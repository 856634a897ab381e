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

/// The fields of a grid, in square tiles. A sweep along an axis wants the cells across that axis
/// side by side in a vector, so each tile is stored facing one axis and is transposed on demand.
template <class T>
class Tiles {
 public:
  struct alignas(64) Row {
    std::array<T, tile_side> lanes;
  };
  struct Status {
    Axis facing = y_axis;
    bool awake = false;  ///< A tile that sleeps is at rest and costs nothing.
  };

  Tiles(const Grid& grid, int fields)
      : fields_(fields),
        counts_{(grid.cells[x_axis] + tile_side - 1) / tile_side,
                (grid.cells[y_axis] + tile_side - 1) / tile_side},
        status_(static_cast<std::size_t>(counts_[x_axis]) * counts_[y_axis]),
        rows_(status_.size() * tile_side * fields) {}

  int count(Axis axis) const { return counts_[axis]; }
  /// A strip is a line of tiles along an axis.
  int strips(Axis axis) const { return counts_[1 - axis]; }
  std::size_t index(Axis axis, int strip, int place) const {
    return axis == x_axis ? strip * counts_[x_axis] + place : place * counts_[x_axis] + strip;
  }

  Status& status(std::size_t tile) { return status_[tile]; }
  bool all_awake() const { return std::ranges::all_of(status_, &Status::awake); }

  /// A tile's rows: for each position along the axis that it faces, one row per field.
  Row* rows(std::size_t tile) { return &rows_[tile * tile_side * fields_]; }

  /// Whether, at the tile's positions from `begin` to `end`, any unknown is beyond its limit.
  bool disturbed(std::size_t tile, int begin, int end, std::span<const double> limits) const {
    int beyond = 0;
    for (int position = begin; position < end; ++position) {
      for (std::size_t unknown = 0; unknown < limits.size(); ++unknown) {
        const T limit = static_cast<T>(limits[unknown]);
        const Row& row = rows_[(tile * tile_side + position) * fields_ + unknown];
        for (const T value : row.lanes) beyond |= std::abs(value) > limit;
      }
    }
    return beyond != 0;
  }

  T at(int i, int j, int field) const {
    const std::size_t tile = index(x_axis, j / tile_side, i / tile_side);
    const int along = status_[tile].facing == x_axis ? i : j;
    const int across = status_[tile].facing == x_axis ? j : i;
    return rows_[(tile * tile_side + along % tile_side) * fields_ + field].lanes[across % tile_side];
  }

 private:
  int fields_;
  std::array<int, 2> counts_;
  std::vector<Status> status_;
  std::vector<Row> rows_;
};

}  // namespace shoal::hyperbolic
