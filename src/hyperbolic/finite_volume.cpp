#include "hyperbolic/finite_volume.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "hyperbolic/flush_to_zero.hpp"
#include "hyperbolic/team.hpp"

namespace shoal::hyperbolic {

template <class T>
FiniteVolume<T>::FiniteVolume(const Grid& grid, Kernel<T> kernel,
                              std::span<const std::vector<double>> initial, Options options)
    : grid_(grid),
      kernel_(std::move(kernel)),
      options_(std::move(options)),
      tiles_(grid, kernel_.fields),
      awake_(tiles_.size(), 1),
      bands_(options_.threads) {
  if (std::ssize(initial) != kernel_.fields ||
      std::ranges::any_of(initial, [&](const auto& field) { return field.size() != grid.size(); })) {
    throw Error("the initial state needs {} fields of {} cells", kernel_.fields, grid.size());
  }
  options_.wake_above.resize(kernel_.unknowns);
  fill(initial);
  rate_ = initial_rate_ = sweep_both_axes(0);  // A step of no length, for the wave speeds everywhere.
  for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
    awake_[tile] = tiles_.disturbed(tile, {0, tile_side}, {0, tile_side}, options_.wake_above);
  }
  Band whole{.rows = {0, tiles_.count(y_axis)}};
  find_tiles_to_wake(whole);
  for (const std::size_t tile : whole.tiles_to_wake) awake_[tile] = 1;
}

template <class T>
void FiniteVolume<T>::fill(std::span<const std::vector<double>> initial) {
  const auto [nx, ny] = grid_.cells;
  for (int strip = 0; strip < tiles_.count(x_axis); ++strip) {
    for (int j = 0; j < tiles_.count(y_axis) * tile_side; ++j) {
      const std::size_t tile = tiles_.index(y_axis, strip, j / tile_side);
      for (int field = 0; field < kernel_.fields; ++field) {
        auto& lanes = tiles_.rows(tile)[j % tile_side * kernel_.fields + field].lanes;
        const double* row = &initial[field][static_cast<std::size_t>(std::min(j, ny - 1)) * nx];
        for (int lane = 0, i = strip * tile_side; lane < tile_side; ++lane, ++i) {
          // Cells that only pad the last tiles stay at rest, with the parameters of the edge.
          const bool at_rest = (i >= nx || j >= ny) && field < kernel_.unknowns;
          lanes[lane] = at_rest ? 0 : static_cast<T>(row[std::min(i, nx - 1)]);
        }
      }
    }
  }
}

template <class T>
int FiniteVolume<T>::share_out_rows() {
  const int rows = tiles_.count(y_axis);
  const std::ptrdiff_t total = std::ranges::count(awake_, 1);
  std::ptrdiff_t below = 0;
  int band = 0;
  bands_[0].rows = {0, rows};
  // A band must hold the cells that its neighbour's stencil reaches.
  for (int row = 0; row * tile_side + stencil_reach <= grid_.cells[y_axis] && band + 1 < options_.threads;
       ++row) {
    const std::ptrdiff_t in_row =
        std::count(&awake_[tiles_.index(0, row)], awake_.data() + tiles_.index(0, row + 1), 1);
    if (row > 0 && (2 * below + in_row) * options_.threads > 2 * total * (band + 1)) {
      bands_[band].rows.end = row;
      bands_[++band].rows = {row, rows};
    }
    below += in_row;
  }
  return band + 1;
}

template <class T>
void FiniteVolume<T>::save_edges(Band& band) const {
  for (const int side : {low, high}) {
    if (side == low ? band.rows.begin == 0 : band.rows.end == tiles_.count(y_axis)) continue;
    band.edges[side].resize(tiles_.count(x_axis) * stencil_reach * kernel_.fields);
    auto row = band.edges[side].begin();
    for (int column = 0; column < tiles_.count(x_axis); ++column) {
      const std::size_t tile = tiles_.index(column, side == low ? band.rows.begin : band.rows.end - 1);
      for (int depth = 0; depth < stencil_reach; ++depth) {
        for (int field = 0; field < kernel_.fields; ++field) {
          *row++ = tiles_.row_along_x(tile, side == low ? depth : tile_side - 1 - depth, field);
        }
      }
    }
  }
}

template <class T>
void FiniteVolume<T>::find_tiles_to_wake(Band& band) const {
  const auto edge_towards = [](int offset) {
    return Range{offset > 0 ? tile_side - stencil_reach : 0, offset < 0 ? stencil_reach : tile_side};
  };
  band.tiles_to_wake.clear();
  for (int row = band.rows.begin; row < band.rows.end; ++row) {
    for (int column = 0; column < tiles_.count(x_axis); ++column) {
      const std::size_t tile = tiles_.index(column, row);
      if (!awake_[tile]) continue;
      for (int j = std::max(row - 1, 0); j < std::min(row + 2, tiles_.count(y_axis)); ++j) {
        for (int i = std::max(column - 1, 0); i < std::min(column + 2, tiles_.count(x_axis)); ++i) {
          if (!awake_[tiles_.index(i, j)] &&
              tiles_.disturbed(tile, edge_towards(i - column), edge_towards(j - row), options_.wake_above)) {
            band.tiles_to_wake.push_back(tiles_.index(i, j));
          }
        }
      }
    }
  }
}

template <class T>
double FiniteVolume<T>::advance_run(int band, Axis axis, int strip, Range run, double step) {
  // A sleeping tile acts as a wall, so that nothing is lost to it. It wakes before anything worth
  // reflecting arrives. A waking tile beyond the run belongs to the next band.
  const bool first = run.begin == 0;
  const bool last = run.end == tiles_.count(axis);
  const auto shared = [&](int place, int other_band, int side) {
    return awake_[tiles_.index(axis, strip, place)]
               ? &bands_[other_band].edges[side][strip * stencil_reach * kernel_.fields]
               : nullptr;
  };
  const double speed = kernel_.advance(
      tiles_,
      {.axis = axis,
       .strip = strip,
       .tiles = run,
       .cells = std::min(run.end * tile_side, grid_.cells[axis]) - run.begin * tile_side,
       .lines = std::min(tile_side, grid_.cells[1 - axis] - strip * tile_side),
       .ends = {first ? grid_.ends[axis].low : Boundary::wall, last ? grid_.ends[axis].high : Boundary::wall},
       .beyond = {first ? nullptr : shared(run.begin - 1, band - 1, high),
                  last ? nullptr : shared(run.end, band + 1, low)},
       .step_over_spacing = static_cast<T>(step / grid_.spacing[axis])});
  return std::isnan(speed) ? INFINITY : speed / grid_.spacing[axis];
}

template <class T>
double FiniteVolume<T>::sweep_band(int band, Axis axis, double step) {
  const Range columns{0, tiles_.count(x_axis)};
  const Range strips = axis == x_axis ? bands_[band].rows : columns;
  const Range places = axis == x_axis ? columns : bands_[band].rows;
  double rate = 0;
  for (int strip = strips.begin; strip < strips.end; ++strip) {
    for (Range run{places.begin, places.begin}; run.begin < places.end; run.begin = ++run.end) {
      while (run.end < places.end && awake_[tiles_.index(axis, strip, run.end)]) ++run.end;
      if (run.end > run.begin) rate = std::max(rate, advance_run(band, axis, strip, run, step));
    }
  }
  return rate;
}

template <class T>
double FiniteVolume<T>::sweep_both_axes(double step) {
  const int bands = share_out_rows();
  const bool x_first = steps_ % 2 == 0;
  double rate = 0;
  Team team(options_.threads);
#pragma omp parallel num_threads(team.size()) reduction(max : rate)
  {
    const FlushToZero flush;
#pragma omp for schedule(static)
    for (int band = 0; band < bands; ++band) {
      team.work([&] {
        if (x_first) rate = std::max(rate, sweep_band(band, x_axis, step));
        save_edges(bands_[band]);
      });
    }
#pragma omp for schedule(static) nowait
    for (int band = 0; band < bands; ++band) {
      team.work([&] {
        rate = std::max(rate, sweep_band(band, y_axis, step));
        if (!x_first) rate = std::max(rate, sweep_band(band, x_axis, step));
        find_tiles_to_wake(bands_[band]);
      });
    }
  }
  if (!std::isfinite(rate)) throw Error("the solution blew up at time {:.6g}", time_);
  for (int band = 0; band < bands; ++band) {
    for (const std::size_t tile : bands_[band].tiles_to_wake) awake_[tile] = 1;
  }
  return rate;
}

template <class T>
double FiniteVolume<T>::stable_step() const {
  // A sleeping tile reported no speed, but may have woken since.
  const double rate = all_were_awake_ ? rate_ : std::max(rate_, initial_rate_);
  // Speeds are known a step late, and a sharp initial state raises them by up to twice at once.
  return std::min(1.0, 0.4 + 0.15 * static_cast<double>(steps_)) * options_.courant / rate;
}

template <class T>
void FiniteVolume<T>::step_towards(double end_time) {
  const double left = end_time - time_;
  const double stable = stable_step();
  const bool last = left <= stable;
  // The last two steps share what is left, so that neither is a sliver.
  const double step = last ? left : std::min(stable, left / 2);
  all_were_awake_ = std::ranges::count(awake_, 0) == 0;
  rate_ = sweep_both_axes(step);
  time_ = last ? end_time : time_ + step;
  ++steps_;
}

template class FiniteVolume<float>;
template class FiniteVolume<double>;

}  // namespace shoal::hyperbolic
