#include "hyperbolic/finite_volume.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "hyperbolic/flush_to_zero.hpp"

namespace shoal::hyperbolic {

template <class T>
FiniteVolume<T>::FiniteVolume(const Grid& grid, Kernel<T> kernel,
                              std::span<const std::vector<double>> initial, Options options)
    : grid_(grid), kernel_(std::move(kernel)), options_(std::move(options)), tiles_(grid, kernel_.fields) {
  if (std::ssize(initial) != kernel_.fields ||
      std::ranges::any_of(initial, [&](const auto& field) { return field.size() != grid.size(); })) {
    throw Error("the initial state needs {} fields of {} cells", kernel_.fields, grid.size());
  }
  options_.wake_above.resize(kernel_.unknowns);
  fill(initial);
  rate_ = initial_rate_ = sweep_both_axes(0);  // A step of no length, for the wave speeds everywhere.
  wake_disturbed_tiles();
}

template <class T>
void FiniteVolume<T>::fill(std::span<const std::vector<double>> initial) {
  const auto [nx, ny] = grid_.cells;
  for (int strip = 0; strip < tiles_.strips(y_axis); ++strip) {
    for (int j = 0; j < tiles_.count(y_axis) * tile_side; ++j) {
      const std::size_t tile = tiles_.index(y_axis, strip, j / tile_side);
      tiles_.status(tile).awake = true;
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
void FiniteVolume<T>::wake_disturbed_tiles() {
  for (int tile = 0; tile < tiles_.count(x_axis) * tiles_.count(y_axis); ++tile) {
    tiles_.status(tile).awake = tiles_.disturbed(tile, 0, tile_side, options_.wake_above);
  }
}

template <class T>
double FiniteVolume<T>::sweep_both_axes(double step) {
  const Axis first = steps_ % 2 == 0 ? x_axis : y_axis;
  double rate = 0;
#pragma omp parallel num_threads(options_.threads) reduction(max : rate)
  {
    const FlushToZero flush;
    for (const Axis axis : {first, first == x_axis ? y_axis : x_axis}) {
      const T ratio = static_cast<T>(step / grid_.spacing[axis]);
#pragma omp for schedule(dynamic)
      for (int strip = 0; strip < tiles_.strips(axis); ++strip) {
        const int lines = std::min(tile_side, grid_.cells[1 - axis] - strip * tile_side);
        const Sweep<T> sweep{
            axis, strip, grid_.cells[axis], lines, grid_.ends[axis], ratio, options_.wake_above};
        const double speed = kernel_.sweep(tiles_, sweep);
        rate = std::max(rate, std::isnan(speed) ? INFINITY : speed / grid_.spacing[axis]);
      }
    }
  }
  if (!std::isfinite(rate)) throw Error("the solution blew up at time {:.6g}", time_);
  return rate;
}

template <class T>
double FiniteVolume<T>::stable_step() const {
  // A sleeping tile reports no speed, but may wake in the next step.
  return options_.courant / (tiles_.all_awake() ? rate_ : std::max(rate_, initial_rate_));
}

template <class T>
void FiniteVolume<T>::step_towards(double end_time) {
  const double left = end_time - time_;
  // Wave speeds are known a step late, and a sharp initial state raises them by up to twice at once.
  const double stable = stable_step() * std::min(1.0, 0.4 + 0.15 * static_cast<double>(steps_));
  const bool last = left <= stable;
  // The last two steps share what is left, so that neither is a sliver.
  const double step = last ? left : std::min(stable, left / 2);
  rate_ = sweep_both_axes(step);
  time_ = last ? end_time : time_ + step;
  ++steps_;
}

template class FiniteVolume<float>;
template class FiniteVolume<double>;

}  // namespace shoal::hyperbolic
