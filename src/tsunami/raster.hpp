#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "tsunami/frame.hpp"

namespace shoal::tsunami {

/// Evenly spaced, rising coordinates.
struct Ticks {
  double first = 0;
  double step = 1;
  int count = 0;

  /// The centres of equal cells from `low` to `high`.
  static Ticks centres(double low, double high, int cells);
  /// Nodes this far apart, centred on the range and covering it.
  static Ticks covering(double low, double high, double step);

  double operator[](int index) const { return first + index * step; }
  double last() const { return (*this)[count - 1]; }
  double index_of(double coordinate) const { return (coordinate - first) / step; }

  /// The node at or before a coordinate, and how far that lies towards the next, kept within the ends.
  struct Between {
    int index;
    double fraction;
  };
  Between locate(double coordinate) const {
    const double place = std::clamp<double>(index_of(coordinate), 0, count - 1);
    const int index = std::min(static_cast<int>(place), count - 2);
    return {index, place - index};
  }
};

/// Values at the nodes of a regular grid, row after row from the south-west.
struct Raster {
  Ticks x, y;
  std::vector<double> values;

  Raster(Ticks x_ticks, Ticks y_ticks)
      : x(x_ticks), y(y_ticks), values(static_cast<std::size_t>(x.count) * y.count) {}

  double& operator()(int i, int j) { return values[static_cast<std::size_t>(j) * x.count + i]; }
  double operator()(int i, int j) const { return values[static_cast<std::size_t>(j) * x.count + i]; }

  /// Includes the half step that each outer node stands for.
  Box extent() const;
  /// Bilinear, and constant beyond the outer nodes.
  double at(Point p) const;
};

/// A raster of `value(point)`, which threads call at once and which must not throw.
template <class Function>
Raster tabulate(Ticks x, Ticks y, int threads, Function value) {
  Raster raster(x, y);
#pragma omp parallel for num_threads(threads)
  for (int j = 0; j < y.count; ++j) {
    for (int i = 0; i < x.count; ++i) raster(i, j) = value(Point{x[i], y[j]});
  }
  return raster;
}

// Both of these take the raster to be zero outside.

/// The raster under a Gaussian filter of this standard deviation, on a grid that holds the tails.
Raster smoothed(const Raster& raster, double deviation);
/// The exact mean of the bilinear raster over each cell with these centres.
Raster cell_means(const Raster& raster, Ticks x, Ticks y);

}  // namespace shoal::tsunami
