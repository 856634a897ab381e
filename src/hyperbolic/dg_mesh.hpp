#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "hyperbolic/basis.hpp"
#include "hyperbolic/kernel.hpp"
#include "hyperbolic/ranks.hpp"

namespace shoal::hyperbolic {

/// So many neighbours in a row are stored side by side, as the lanes of a vector.
inline constexpr int block_cells = tile_side;

struct DgOptions {
  int degree = 4;
  double courant = 0.9;  ///< The share of the longest stable step that is taken.
  int threads = 1;
  /// For each unknown, the size up to which it counts as at rest. The default is zero.
  std::vector<double> wake_above;
  /// An observed quantity may pass the extremes around it by the larger of the absolute slack and
  /// the relative slack times their difference.
  double absolute_slack = 1e-5;
  double relative_slack = 1e-4;
  std::array<bool, 2> periodic{};  ///< For each axis; it overrides the grid's ends.
  Ranks* ranks = &single_rank();
};

struct FieldCounts {
  int unknowns;
  int fields;  ///< The unknowns, then the parameters.
  int observed;
};

/// The same number of values, called slots, for every cell. Slot k of a cell lies k * `block_cells`
/// behind its first.
template <class T>
class CellArray {
 public:
  CellArray(int cells, int slots)
      : slots_(slots), rows_(static_cast<std::size_t>(cells / block_cells) * slots) {}

  int slots() const { return slots_; }
  T* at(unsigned cell) { return first_of(*this, cell); }
  const T* at(unsigned cell) const { return first_of(*this, cell); }
  T& operator()(int cell, int slot = 0) { return at(cell)[slot * block_cells]; }
  T operator()(int cell, int slot = 0) const { return at(cell)[slot * block_cells]; }

 private:
  static auto* first_of(auto& self, unsigned cell) {
    return &self.rows_[std::size_t{cell / block_cells} * self.slots_].lanes[cell % block_cells];
  }

  int slots_;
  std::vector<typename Tiles<T>::Row> rows_;
};

/// What a cell is in this step. Only the cells around the grid are `wall` or `open`.
enum class Mode { asleep, polynomial, limited, wall, open };

/// The rows of a grid that one rank holds, inside a frame of ghost cells. A cell is named by its
/// place in that frame, row after row.
template <class T>
class DgMesh {
 public:
  /// A limited cell has three copies of its subcells: facing x, facing y, and between two sweeps.
  /// A copy that faces an axis is ordered by the place along it, then across it, then by field.
  static constexpr int between_sweeps = 2;
  /// The slots of a summary: how fast waves run towards each face, then each observed quantity's extremes.
  static constexpr int speed_slot(Axis axis, Side side) { return 2 * axis + side; }
  static constexpr int bound_slot(int observed, Side side) { return 4 + 2 * observed + side; }

  DgMesh(const Grid& whole, FieldCounts field_counts, DgOptions settings);

  int cell(int column, int row) const { return (row - rows.begin + 1) * pitch_ + block_cells + column; }
  int column_of(int cell) const { return cell % pitch_ - block_cells; }
  int row_of(int cell) const { return cell / pitch_ - 1 + rows.begin; }
  int size() const { return (rows.end - rows.begin + 2) * pitch_; }
  bool owns(int cell) const {
    const int column = column_of(cell), row = row_of(cell);
    return column >= 0 && column < grid.cells[x_axis] && row >= rows.begin && row < rows.end;
  }
  /// How far the next place in the frame lies.
  int offset(Axis axis, Side side) const { return (side == low ? -1 : 1) * (axis == x_axis ? 1 : pitch_); }
  /// The cell across a face. Along a periodic x it is the cell itself, not its ghost.
  int neighbour(int cell, Axis axis, Side side) const {
    const int next = cell + offset(axis, side);
    const bool wraps = axis == x_axis && options.periodic[x_axis] && !owns(next);
    return wraps ? next - offset(axis, side) * grid.cells[x_axis] : next;
  }

  Mode mode(int cell) const { return static_cast<Mode>(modes(cell)); }
  void set_mode(int cell, Mode mode) { modes(cell) = static_cast<T>(mode); }

  int face_slot(Axis axis, Side side, int per_node) const {
    return (2 * axis + side) * basis.nodes * per_node;
  }

  bool has_patch(int cell) const { return !patches_[cell].empty(); }
  T* patch(int cell, int copy) { return patches_[cell][copy * patch_rows_].lanes.data(); }
  const T* patch(int cell, int copy) const { return patches_[cell][copy * patch_rows_].lanes.data(); }
  void add_patch(int cell) { patches_[cell].resize(3 * patch_rows_); }
  void drop_patch(int cell) { Patch().swap(patches_[cell]); }

  /// Whether ghost cells stand for real ones beyond this side of the rows.
  bool continues(Side side) const { return ranks_beyond_[side] != Ranks::nobody; }
  /// Brings the ghost cells up to date, from other ranks and across periodic ends.
  void share(CellArray<T>& array);
  /// The same for the subcells that a sweep along y reaches. The modes must have been shared.
  void share_patches(int copy);

  Grid grid;
  FieldCounts counts;
  DgOptions options;
  Basis basis;
  Range rows;

 private:
  using Patch = std::vector<typename Tiles<T>::Row>;

  int pitch_;
  int patch_rows_;
  std::array<int, 2> ranks_beyond_;
  std::vector<Patch> patches_;
  std::array<std::vector<T>, 2> strips_;  ///< Sent and received.

 public:
  /// The axis that this step sweeps first. It alternates, so it also picks the old of two arrays.
  Axis now = x_axis;
  Axis next() const { return now == x_axis ? y_axis : x_axis; }

  CellArray<T> modes;
  std::array<CellArray<T>, 2> nodes;  ///< By row of nodes, node and field.
  std::array<CellArray<T>, 2> summaries;
  /// For each node of each face, a polynomial's state and then its flux, averaged over the step.
  /// These and the next are seen along the face's axis.
  CellArray<T> traces;
  /// For each node of each face, the flux that a limited cell gave to the polynomial beyond it.
  CellArray<T> given;
};

/// The rows that a rank holds.
Range rows_of_rank(int rows, int rank, int ranks);

extern template class DgMesh<float>;
extern template class DgMesh<double>;

}  // namespace shoal::hyperbolic
