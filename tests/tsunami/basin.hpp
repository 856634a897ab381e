#pragma once

#include <array>
#include <vector>

#include "tsunami/raster.hpp"
#include "tsunami/water.hpp"

namespace shoal::tsunami {

/// The water and the bed in one cell.
struct Column {
  double bed = 0, depth = 0, u = 0, v = 0;
};

/// Shallow water between four walls.
template <class T = double>
class Basin {
 public:
  /// `column(i, j, centre)` gives the initial state.
  template <class Initial>
  Basin(Ticks x_ticks, Ticks y_ticks, Initial column, Water water = {}, hyperbolic::Options options = {})
      : x(x_ticks),
        y(y_ticks),
        solver({{x.count, y.count}, {x.step, y.step}, {walls, walls}}, shallow_water_kernel<T>(water),
               fields(column), std::move(options)) {}

  void run(double end_time) {
    while (solver.time() < end_time) solver.step_towards(end_time);
  }

  double depth(int i, int j) const { return solver.at(i, j, excess) + depth_at_rest(solver.at(i, j, bed)); }

  /// `value(i, j)` for each cell.
  template <class Value>
  std::vector<double> each(Value value) const {
    std::vector<double> values;
    for (int j = 0; j < y.count; ++j) {
      for (int i = 0; i < x.count; ++i) values.push_back(value(i, j));
    }
    return values;
  }
  std::vector<double> field(Field which) const {
    return each([&](int i, int j) { return solver.at(i, j, which); });
  }
  std::vector<double> depths() const {
    return each([&](int i, int j) { return depth(i, j); });
  }
  template <class Value>
  double mean(Value value) const {
    long double sum = 0;
    for (const double item : each(value)) sum += item;
    return static_cast<double>(sum / (x.count * y.count));
  }
  double mean_depth() const {
    return mean([&](int i, int j) { return depth(i, j); });
  }

  Ticks x, y;
  hyperbolic::FiniteVolume<T> solver;

 private:
  static constexpr hyperbolic::Ends walls{hyperbolic::Boundary::wall, hyperbolic::Boundary::wall};

  template <class Initial>
  std::array<std::vector<double>, 4> fields(Initial column) const {
    std::array<std::vector<double>, 4> all;
    for (int j = 0; j < y.count; ++j) {
      for (int i = 0; i < x.count; ++i) {
        const Column cell = column(i, j, Point{x[i], y[j]});
        all[excess].push_back(cell.depth - depth_at_rest(cell.bed));
        all[discharge_x].push_back(cell.depth * cell.u);
        all[discharge_y].push_back(cell.depth * cell.v);
        all[bed].push_back(cell.bed);
      }
    }
    return all;
  }
};

}  // namespace shoal::tsunami
