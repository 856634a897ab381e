#include "hyperbolic/dg_mesh.hpp"

#include <algorithm>
#include <cstdint>

#include "core/error.hpp"

namespace shoal::hyperbolic {
namespace {

int blocks_for(int values) {
  return (values + block_cells - 1) / block_cells;
}

std::array<int, 2> ranks_beyond(const DgOptions& options) {
  const int rank = options.ranks->rank(), size = options.ranks->size();
  if (options.periodic[y_axis]) return {(rank + size - 1) % size, (rank + 1) % size};
  return {rank > 0 ? rank - 1 : Ranks::nobody, rank + 1 < size ? rank + 1 : Ranks::nobody};
}

}  // namespace

Range rows_of_rank(int rows, int rank, int ranks) {
  if (ranks > rows) throw InputError("{} ranks cannot share {} rows of cells", ranks, rows);
  const auto start = [&](std::int64_t place) { return static_cast<int>(place * rows / ranks); };
  return {start(rank), start(rank + 1)};
}

template <class T>
DgMesh<T>::DgMesh(const Grid& whole, FieldCounts field_counts, DgOptions settings)
    : grid(whole),
      counts(field_counts),
      options(std::move(settings)),
      basis(options.degree),
      rows(rows_of_rank(grid.cells[y_axis], options.ranks->rank(), options.ranks->size())),
      pitch_((blocks_for(grid.cells[x_axis]) + 2) * block_cells),
      // With a spare row, so that a whole vector can be read from any place.
      patch_rows_(blocks_for(basis.subcells * basis.subcells * counts.fields) + 1),
      ranks_beyond_(ranks_beyond(options)),
      patches_(size()),
      modes(size(), 1),
      nodes{CellArray<T>(size(), basis.nodes * basis.nodes * counts.fields),
            CellArray<T>(size(), basis.nodes * basis.nodes * counts.fields)},
      summaries{CellArray<T>(size(), bound_slot(counts.observed, low)),
                CellArray<T>(size(), bound_slot(counts.observed, low))},
      traces(size(), 4 * basis.nodes * (counts.fields + counts.unknowns)),
      given(size(), 4 * basis.nodes * counts.unknowns) {
  options.wake_above.resize(counts.unknowns);
  for (int ghost = 0; ghost < size(); ++ghost) {
    if (owns(ghost)) continue;
    const Axis axis = row_of(ghost) < rows.begin || row_of(ghost) >= rows.end ? y_axis : x_axis;
    const bool before = axis == x_axis ? column_of(ghost) < 0 : row_of(ghost) < rows.begin;
    const Boundary boundary = before ? grid.ends[axis].low : grid.ends[axis].high;
    set_mode(ghost, boundary == Boundary::open ? Mode::open : Mode::wall);
  }
}

template <class T>
void DgMesh<T>::share(CellArray<T>& array) {
  const auto whole_row = [&](int row) {
    const std::size_t values = std::size_t(pitch_ - 2 * block_cells) * array.slots();
    return std::as_writable_bytes(std::span(array.at(cell(0, row)), values));
  };
  options.ranks->pass(whole_row(rows.begin), ranks_beyond_[low], whole_row(rows.end), ranks_beyond_[high]);
  options.ranks->pass(whole_row(rows.end - 1), ranks_beyond_[high], whole_row(rows.begin - 1),
                      ranks_beyond_[low]);
  if (!options.periodic[x_axis]) return;
  const int columns = grid.cells[x_axis];
  for (int row = rows.begin; row < rows.end; ++row) {
    for (int slot = 0; slot < array.slots(); ++slot) {
      array(cell(-1, row), slot) = array(cell(columns - 1, row), slot);
      array(cell(columns, row), slot) = array(cell(0, row), slot);
    }
  }
}

template <class T>
void DgMesh<T>::share_patches(int copy) {
  if (!continues(low) && !continues(high)) return;
  const int line = basis.subcells * counts.fields;
  const int strip = stencil_reach * line;
  const auto limited_in = [&](int row) {
    std::vector<int> cells;
    for (int column = 0; column < grid.cells[x_axis]; ++column) {
      if (mode(cell(column, row)) == Mode::limited) cells.push_back(cell(column, row));
    }
    return cells;
  };
  auto& [sent, received] = strips_;
  for (const Side side : {low, high}) {
    const int start = side == low ? 0 : basis.subcells * line - strip;
    sent.clear();
    for (const int edge : limited_in(side == low ? rows.begin : rows.end - 1)) {
      sent.insert(sent.end(), patch(edge, copy) + start, patch(edge, copy) + start + strip);
    }
    const std::vector<int> ghosts = limited_in(side == low ? rows.end : rows.begin - 1);
    received.resize(ghosts.size() * strip);
    options.ranks->pass(std::as_bytes(std::span(sent)), ranks_beyond_[side],
                        std::as_writable_bytes(std::span(received)), ranks_beyond_[opposite(side)]);
    for (std::size_t k = 0; k < ghosts.size(); ++k) {
      add_patch(ghosts[k]);
      std::copy_n(&received[k * strip], strip, patch(ghosts[k], copy) + start);
    }
  }
}

template class DgMesh<float>;
template class DgMesh<double>;

}  // namespace shoal::hyperbolic
