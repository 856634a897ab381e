#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hyperbolic/grid.hpp"
#include "hyperbolic/tiles.hpp"

namespace shoal::hyperbolic {

/// One strip's share of a sweep along an axis.
template <class T>
struct Sweep {
  Axis axis;
  int strip;
  int cells;  ///< Along the axis.
  int lines;  ///< Across the strip; any more only pad its tiles.
  Ends ends;
  T step_over_spacing;
  std::span<const double> wake_above;
};

/// A system of equations with its Riemann solver, compiled for this CPU: see `make_kernel`.
template <class T>
struct Kernel {
  int unknowns;
  int fields;  ///< The unknowns, then the parameters, which never change.
  /// Advances the strip's waking tiles, and returns the fastest wave speed among them.
  std::function<T(Tiles<T>&, const Sweep<T>&)> sweep;
};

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
/// Unknowns are deviations from a state of rest: where all are zero, the equations must keep them so.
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
  /// The longest stable step, judged by the wave speeds of the last one.
  double stable_step() const;
  double at(int i, int j, int field) const { return tiles_.at(i, j, field); }

 private:
  void fill(std::span<const std::vector<double>> initial);
  void wake_disturbed_tiles();
  /// Returns the most cells per second that a wave crossed.
  double sweep_both_axes(double step);

  Grid grid_;
  Kernel<T> kernel_;
  Options options_;
  Tiles<T> tiles_;
  double time_ = 0;
  long steps_ = 0;
  double initial_rate_ = 0;
  double rate_ = 0;
};

extern template class FiniteVolume<float>;
extern template class FiniteVolume<double>;

}  // namespace shoal::hyperbolic
