#include <gtest/gtest.h>

#include <numbers>

#include "hyperbolic/dg_run.hpp"
#include "hyperbolic/forced_burgers.hpp"
#include "hyperbolic/systems.hpp"

namespace shoal::hyperbolic {
namespace {

constexpr double turn = 2 * std::numbers::pi;

class AderDgOfDegree : public testing::TestWithParam<int> {
 protected:
  /// Enough cells to be near the limit, and few enough to stay above round-off.
  static int cells() { return std::array{32, 16, 12, 8, 8, 6, 6}[GetParam() - 1]; }

  static void expect_full_order(double order) {
    RecordProperty("order", testing::PrintToString(order));
    EXPECT_GT(order, GetParam() + 0.75);
  }
};

template <class T>
double sound_error(int degree, int cells) {
  const Grid grid = box_of(cells, cells * 3 / 2);
  const auto wave = [&](double t) {
    return means_of(grid, degree, [t](double x, double y) {
      const double p = std::sin(turn * (x - y - 2 * std::numbers::sqrt2 * t));
      return std::array{p, p / 6 / std::numbers::sqrt2, -p / 6 / std::numbers::sqrt2};
    });
  };
  DgRun<T> run(grid, acoustic_equations({.density = 3, .sound_speed = 2}), wave(0),
               smooth_and_periodic(degree));
  return error_against(run.to(0.2), 3, wave(0.2));
}

TEST_P(AderDgOfDegree, SoundConvergesAtFullOrder) {
  expect_full_order(
      std::log2(sound_error<double>(GetParam(), cells()) / sound_error<double>(GetParam(), 2 * cells())));
}

TEST_P(AderDgOfDegree, FloatAddsLittleMoreThanRoundOff) {
  EXPECT_LT(sound_error<float>(GetParam(), cells()), 1.1 * sound_error<double>(GetParam(), cells()) + 2e-6);
}

double burgers_error(int degree, int cells, bool limit_all = false) {
  const Grid grid = box_of(cells, cells);
  const auto at = [&](double t) {
    return means_of(grid, degree, [t](double x, double y) { return std::array{burgers::solution(x, y, t)}; });
  };
  const auto initial = [&](int column, int row, std::span<double> means) {
    return at(0)(column, row, means) || limit_all;
  };
  DgRun run(grid, burgers::equations(), initial, smooth_and_periodic(degree));
  return error_against(run.to(0.2), 1, at(0.2));
}

TEST_P(AderDgOfDegree, FluxProductAndSourceConvergeAtFullOrder) {
  expect_full_order(std::log2(burgers_error(GetParam(), cells()) / burgers_error(GetParam(), 2 * cells())));
}

TEST(AderDg, SubcellsFollowFluxProductAndSourceToo) {
  const double coarse = burgers_error(2, 16, true), fine = burgers_error(2, 32, true);
  EXPECT_LT(fine, 0.01);  // The source is split off, which is of first order.
  EXPECT_LT(fine, coarse / 1.9);
}

/// Shu's isentropic vortex, narrow enough to be periodic to round-off, carried along the diagonal.
/// No wave in it stands still: where one does, as on a sonic line, the order falls to about p + 1/2.
double vortex_error(int degree, int cells) {
  const Grid grid = box_of(cells, cells, 12.3, 12.3);
  const auto at = [&](double t) {
    return means_of(grid, degree, [t](double x, double y) {
      const double dx = x - 6 - 0.6 * t, dy = y - 6 - 0.6 * t,
                   swirl = 0.25 * std::exp(0.5 - (dx * dx + dy * dy) * 0.75);
      const double temperature = 1 - swirl * swirl / 10.5,
                   density = temperature * temperature * std::sqrt(temperature);
      const double u = 0.6 - swirl * dy, v = 0.6 + swirl * dx;
      return std::array{density, density * u, density * v,
                        density * (2.5 * temperature + (u * u + v * v) / 2)};
    });
  };
  DgRun run(grid, euler_equations(), at(0), smooth_and_periodic(degree));
  return error_against(run.to(0.5), 4, at(0.5));
}

using AderDgOfDegreeLong = AderDgOfDegree;

TEST_P(AderDgOfDegreeLong, GasVortexConvergesAtFullOrder) {
  expect_full_order(std::log2(vortex_error(GetParam(), 3 * cells()) / vortex_error(GetParam(), 6 * cells())));
}

TEST(AderDg, ConvergenceEndsOnlyAtRoundOff) {
  const double error = sound_error<double>(7, 18);
  RecordProperty("error", testing::PrintToString(error));
  EXPECT_LT(error, 1e-12);
}

INSTANTIATE_TEST_SUITE_P(Each, AderDgOfDegree, testing::Range(1, max_degree + 1));
INSTANTIATE_TEST_SUITE_P(Each, AderDgOfDegreeLong, testing::Range(1, max_degree + 1));

}  // namespace
}  // namespace shoal::hyperbolic
