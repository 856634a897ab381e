#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "hyperbolic/ader_dg.hpp"

namespace shoal::hyperbolic {

inline constexpr Ends two_walls{Boundary::wall, Boundary::wall};

inline Grid box_of(int nx, int ny, double width = 1, double height = 1) {
  return {{nx, ny}, {width / nx, height / ny}, {two_walls, two_walls}};
}

/// Options under which only what is inadmissible is limited.
inline DgOptions smooth_and_periodic(int degree) {
  return {.degree = degree, .absolute_slack = INFINITY, .periodic = {true, true}};
}

/// Subcell means of `state(x, y)`, an array, by Gauss's rule of order 8.
template <class Function>
auto means_of(const Grid& grid, int degree, Function state) {
  return [=](int column, int row, std::span<double> means) {
    constexpr std::array points{0.06943184420297371, 0.33000947820757187, 0.6699905217924281,
                                0.9305681557970262};
    constexpr std::array weights{0.17392742256872692, 0.32607257743127305, 0.32607257743127305,
                                 0.17392742256872692};
    const int s = 2 * degree + 1;
    std::ranges::fill(means, 0);
    for (int j = 0; j < s * 4; ++j) {
      for (int i = 0; i < s * 4; ++i) {
        const int across = i / 4, up = j / 4;
        const auto value = state((column + (across + points[i % 4]) / s) * grid.spacing[x_axis],
                                 (row + (up + points[j % 4]) / s) * grid.spacing[y_axis]);
        for (std::size_t k = 0; k < value.size(); ++k) {
          means[(up * s + across) * value.size() + k] += weights[i % 4] * weights[j % 4] * value[k];
        }
      }
    }
    return false;
  };
}

/// A solver, with the means to look at all of it.
template <class T = double>
struct DgRun {
  DgRun(const Grid& cells, const DgKernels& equations, const typename AderDg<T>::Initial& initial,
        const DgOptions& options)
      : grid(cells), solver(cells, equations, initial, options) {}

  DgRun& to(double end_time) {
    while (solver.time() < end_time) solver.step_towards(end_time);
    return *this;
  }

  int width() const { return grid.cells[x_axis] * solver.subcells(); }

  /// Every subcell of this rank, row after row.
  std::vector<double> field(int which) const {
    std::vector<double> values;
    for (int j = solver.rows().begin * solver.subcells(); j < solver.rows().end * solver.subcells(); ++j) {
      for (int i = 0; i < width(); ++i) values.push_back(solver.at(i, j, which));
    }
    return values;
  }

  double total(int which) const {
    long double sum = 0;
    for (const double value : field(which)) sum += value;
    return static_cast<double>(sum);
  }

  int limited_cells() const {
    int count = 0;
    for (int row = solver.rows().begin; row < solver.rows().end; ++row) {
      for (int column = 0; column < grid.cells[x_axis]; ++column) count += solver.limited(column, row);
    }
    return count;
  }

  Grid grid;
  AderDg<T> solver;
};

inline double rms_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return std::sqrt(sum / static_cast<double>(a.size()));
}

/// The rms error of the first of so many fields, against the subcell means that `exact` sets.
template <class T>
double error_against(const DgRun<T>& run, int fields, const typename AderDg<T>::Initial& exact) {
  const int s = run.solver.subcells();
  std::vector<double> means(s * s * fields), cell(s * s), found, expected;
  for (int row = 0; row < run.grid.cells[y_axis]; ++row) {
    for (int column = 0; column < run.grid.cells[x_axis]; ++column) {
      exact(column, row, means);
      run.solver.read(column, row, 0, cell);
      found.insert(found.end(), cell.begin(), cell.end());
      for (int k = 0; k < s * s; ++k) expected.push_back(means[k * fields]);
    }
  }
  return rms_difference(found, expected);
}

/// The order seen in the first field of three runs, where `run(cells)` has so many cells a side.
template <class Run>
double order_without_exact_solution(int cells, Run run) {
  const auto halved = [](const DgRun<>& fine) {
    const std::vector<double> values = fine.field(0);
    const std::size_t width = fine.width();
    std::vector<double> coarse(values.size() / 4);
    for (std::size_t k = 0; k < values.size(); ++k)
      coarse[k / width / 2 * (width / 2) + k % width / 2] += values[k] / 4;
    return coarse;
  };
  const DgRun<> coarse = run(cells), middle = run(2 * cells), fine = run(4 * cells);
  return std::log2(rms_difference(coarse.field(0), halved(middle)) /
                   rms_difference(middle.field(0), halved(fine)));
}

}  // namespace shoal::hyperbolic
