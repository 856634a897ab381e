#pragma once

#include <span>
#include <vector>

#include "hyperbolic/kernel.hpp"

namespace shoal::hyperbolic {

struct Options {
  double courant = 0.9;
  int threads = 1;
  /// For each unknown, the size up to which it counts as at rest. With zeros, the default,
  /// skipping the cells at rest changes nothing.
  std::vector<double> wake_above;
};

/// A second-order finite-volume solver in float or double, split by dimension. The order of the
/// two sweeps alternates, which keeps the splitting second order and halves the transposing.
///
/// Unknowns are deviations from a state of rest: where all are zero, the equations must keep them
/// so. A tile at rest sleeps, and costs nothing until a wave comes near.
template <class T>
class FiniteVolume {
 public:
  /// `initial` holds each field, row after row.
  FiniteVolume(const Grid& grid, Kernel<T> kernel, std::span<const std::vector<double>> initial,
               Options options = {});

  /// Takes one step, and lands exactly on `end_time` if that is near. Throws Error if it blows up.
  void step_towards(double end_time);

  double time() const { return time_; }
  long steps() const { return steps_; }
  double at(int i, int j, int field) const {
    return tiles_.at(tiles_.index(i / tile_side, j / tile_side), i % tile_side, j % tile_side, field);
  }
  /// The cells of a tile from (i, j) on along x, where i is a multiple of `tile_side`.
  auto cells_from(int i, int j, int field) const {
    return tiles_.row_along_x(tiles_.index(i / tile_side, j / tile_side), j % tile_side, field).lanes;
  }

 private:
  /// The rows of tiles that one thread takes through both sweeps, so that they stay in its cache.
  struct Band {
    Range rows;
    /// The cells along its low and its high edge, as they were before the sweep along y.
    std::array<std::vector<typename Tiles<T>::Row>, 2> edges;
    std::vector<std::size_t> tiles_to_wake;
  };

  void fill(std::span<const std::vector<double>> initial);
  double stable_step() const;
  /// These three return the most cells per second that a wave crossed.
  double sweep_both_axes(double step);
  double sweep_band(int band, Axis axis, double step);
  double advance_run(int band, Axis axis, int strip, Range run, double step);
  /// Returns how many bands it made.
  int share_out_rows();
  void save_edges(Band& band) const;
  void find_tiles_to_wake(Band& band) const;

  Grid grid_;
  Kernel<T> kernel_;
  Options options_;
  Tiles<T> tiles_;
  std::vector<char> awake_;
  std::vector<Band> bands_;
  double time_ = 0;
  long steps_ = 0;
  double initial_rate_ = 0;
  double rate_ = 0;
  bool all_were_awake_ = true;  ///< In the step that gave `rate_`.
};

extern template class FiniteVolume<float>;
extern template class FiniteVolume<double>;

}  // namespace shoal::hyperbolic
