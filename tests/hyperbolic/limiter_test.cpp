#include "hyperbolic/targets.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include <numeric>

#include "core/error.hpp"
#include "hyperbolic/dg_run.hpp"
#include "hyperbolic/systems.hpp"
#include "hyperbolic/thread_ranks.hpp"

namespace shoal::hyperbolic {
namespace {

TEST(Basis, ReconstructionUndoesProjectionAndKeepsTheMeanOfAnySubcells) {
  for (int degree = 1; degree <= max_degree; ++degree) {
    const Basis basis(degree);
    const auto times = [](const std::vector<double>& matrix, const std::vector<double>& vector) {
      std::vector<double> result;
      for (auto row = matrix.begin(); row != matrix.end(); row += std::ssize(vector)) {
        result.push_back(std::inner_product(vector.begin(), vector.end(), row, 0.0));
      }
      return result;
    };
    for (int subcell = 0; subcell < basis.subcells; ++subcell) {
      std::vector<double> spike(basis.subcells);
      spike[subcell] = 1;
      const auto nodes = times(basis.reconstruction, spike), means = times(basis.projection, nodes);
      EXPECT_NEAR(std::accumulate(means.begin(), means.end(), 0.0), 1, 1e-15);
      EXPECT_LT(rms_difference(times(basis.reconstruction, means), nodes), 1e-15);
    }
  }
  EXPECT_THROW(Basis(0), InputError);
  EXPECT_THROW(Basis(max_degree + 1), InputError);
}

/// The density in Sod's tube at x / t, with the star state of Toro (2009), table 4.3.
double sod_density(double ray) {
  const double c = std::sqrt(1.4), u = 0.92745, behind_fan = 0.42632, behind_shock = 0.26557;
  if (ray > behind_shock * u / (behind_shock - 0.125)) return 0.125;
  if (ray > u) return behind_shock;
  return std::clamp(std::pow((5 - ray / c) / 6, 5), behind_fan, 1.0);
}

double sod_error(int degree, int cells, Axis axis) {
  const Grid grid = axis == x_axis ? box_of(cells, 1) : box_of(1, cells);
  const auto tube = [&](double t) {
    return means_of(grid, degree, [=](double x, double y) {
      const double place = (axis == x_axis ? x : y) - 0.5;
      return std::array{sod_density(place / t), 0.0, 0.0, place < 0 ? 2.5 : 0.25};
    });
  };
  DgRun run(grid, euler_equations(), tube(1e-99),
            {.degree = degree, .periodic = {axis == y_axis, axis == x_axis}});
  const std::vector<double> density = run.to(0.2).field(0);
  const double overshoot = std::max(std::ranges::max(density) - 1, 0.125 - std::ranges::min(density));
  double rise = 0, lowest = 1, error = 0;
  const int count = cells * run.solver.subcells();
  for (int k = 0; k < count; ++k) {
    const double value = density[axis == x_axis ? k : k * run.width()];
    rise = std::max(rise, value - lowest);
    lowest = std::min(lowest, value);
    error += std::abs(value - sod_density(((k + 0.5) / count - 0.5) / 0.2)) / count;
  }
  testing::Test::RecordProperty(
      fmt::format("error_overshoot_rise_limited_{}", cells),
      fmt::format("{:.2g} {:.2g} {:.2g} {}", error, overshoot, rise, run.limited_cells()));
  EXPECT_LT(overshoot, 3e-4);  // The maximum principle has a slack of 1e-5 in each of many steps.
  EXPECT_LT(rise, 5e-3);       // The exact density only falls along the tube.
  EXPECT_LT(run.limited_cells(), cells / 2);
  return error;
}

class SodsTube : public testing::TestWithParam<int> {};

TEST_P(SodsTube, MatchesTheExactSolutionWithoutOvershoot) {
  const int cells = 450 / (2 * GetParam() + 1) | 1;  // Odd, so that the membrane cuts a cell.
  const double coarse = sod_error(GetParam(), cells, y_axis), fine = sod_error(GetParam(), 2 * cells, x_axis);
  EXPECT_LT(fine, 3 * 0.875 / 900);  // As much as moving the membrane by three subcells.
  EXPECT_LT(fine, coarse / 1.5);
}

INSTANTIATE_TEST_SUITE_P(Degrees, SodsTube, testing::Range(1, max_degree + 1));

/// A blast off the centre of a box of gas, whose shock crosses cells at every angle.
template <class T = double>
DgRun<T> blast(const Grid& grid, const DgOptions& options, double pressure = 10, double x0 = 0.4) {
  const auto gas = [=](double x, double y) {
    return std::array{1.0, 0.3, -0.2, std::hypot(x - x0, y - 0.3) < 0.15 ? 2.5 * pressure : 2.5};
  };
  return {grid, euler_equations(), means_of(grid, options.degree, gas), options};
}

TEST(Limiter, KeepsMassAndEnergyWhileCellsChangeLayers) {
  EXPECT_TRUE(rc::check([] {
    const Grid grid = box_of(*rc::gen::inRange(1, 20), *rc::gen::inRange(1, 8));
    const DgOptions options{.degree = *rc::gen::inRange(1, 5),
                            .periodic = {*rc::gen::arbitrary<bool>(), *rc::gen::arbitrary<bool>()}};
    DgRun run = blast(grid, options, *rc::gen::inRange(2, 30), *rc::gen::inRange(0, 100) / 100.0);
    const double mass = run.total(0), energy = run.total(3);
    for (int step = 0; step < 20; ++step) run.solver.step_towards(1);
    RC_ASSERT(std::abs(run.total(0) / mass - 1) < 1e-14);
    RC_ASSERT(std::abs(run.total(3) / energy - 1) < 1e-14);
  }));
}

TEST(Limiter, FollowsAShockAndHandsCellsBack) {
  // A shock of Mach 2 runs into gas at rest, at 2.366 cells in each hundredth of a second.
  const Grid grid{{100, 1}, {0.01, 1}};
  const auto gas = [](double x, double /*y*/) {
    const double density = 8. / 3, u = 1.25 * std::sqrt(1.4);
    return x < 0.205 ? std::array{density, density * u, 0.0, 2.5 * 4.5 + density * u * u / 2}
                     : std::array{1.0, 0.0, 0.0, 2.5};
  };
  DgRun run(grid, euler_equations(), means_of(grid, 3, gas),
            {.degree = 3, .absolute_slack = 1e-3, .periodic = {false, true}});
  EXPECT_TRUE(run.solver.limited(20, 0));
  EXPECT_EQ(run.limited_cells(), 3);  // With the two ends.
  run.to(0.2);
  EXPECT_TRUE(run.solver.limited(67, 0));
  EXPECT_FALSE(run.solver.limited(20, 0));
  EXPECT_LT(run.limited_cells(), 10);
}

TEST(Limiter, SurvivesANearVacuumAndAStrongShock) {
  // Toro's second and third tubes.
  for (const auto& [speed, left, right, time] :
       {std::array{2.0, 0.4, 0.4, 0.15}, {0.0, 1000.0, 0.01, 0.012}}) {
    const Grid grid{{40, 1}, {0.025, 1}};
    const auto tube = [=](double x, double /*y*/) {
      return std::array{1.0, x < 0.5 ? -speed : speed, 0.0,
                        2.5 * (x < 0.5 ? left : right) + speed * speed / 2};
    };
    DgRun run(grid, euler_equations(), means_of(grid, 3, tube), {.degree = 3, .periodic = {false, true}});
    const std::vector<double> density = run.to(time).field(0);
    EXPECT_GT(std::ranges::min(density), 0);
    EXPECT_LT(std::ranges::max(density), 6.1);  // No shock compresses this gas more than six times.
  }
}

/// A pulse of sound that wakes the cells around it, and is steep enough for the limiter.
DgRun<> pulse(const DgOptions& options) {
  const Grid grid = box_of(21, 13);
  const auto air = [](double x, double y) {
    return std::array{std::hypot(x - 0.2, y - 0.2) < 0.1 ? 1.0 : 0, 0.0, 0.0};
  };
  return {grid, acoustic_equations({}), means_of(grid, options.degree, air), options};
}

TEST(AderDg, GivesTheSameBitsOnAnyThreadsAndRanks) {
  for (const bool periodic : {false, true}) {
    const auto solve = [&](int threads, Ranks& ranks) {
      const DgOptions options{.degree = 2,
                              .threads = threads,
                              .wake_above = {1e-4, 1e-4, 1e-4},
                              .periodic = {periodic, periodic},
                              .ranks = &ranks};
      return std::array{blast(box_of(21, 13), options).to(0.05).field(0), pulse(options).to(0.4).field(0)};
    };
    const auto alone = solve(1, single_rank());
    EXPECT_EQ(solve(2, single_rank()), alone);
    for (const int size : {2, 4}) {
      std::vector<std::array<std::vector<double>, 2>> parts(size);
      ThreadRanks::run(size, [&](Ranks& ranks) { parts[ranks.rank()] = solve(1, ranks); });
      for (const int problem : {0, 1}) {
        std::vector<double> joined;
        for (const auto& part : parts)
          joined.insert(joined.end(), part[problem].begin(), part[problem].end());
        EXPECT_TRUE(joined == alone[problem]) << size << " ranks, problem " << problem;
      }
    }
  }
}

TEST(AderDg, AgreesToRoundOffOnEverySimdTarget) {
  const auto solve = [] {
    return blast(box_of(21, 13), {.degree = 3, .periodic = {true, false}}).to(0.02).field(0);
  };
  const std::vector<double> best = solve();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const bool fuses = (target & (HWY_AVX2 | HWY_AVX3)) != 0;
    EXPECT_LE(rms_difference(solve(), best), fuses ? 0 : 1e-12) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(AderDg, SpendsNothingOnCellsAtRest) {
  DgRun sleepy = pulse({.wake_above = {1e-6, 1e-6, 1e-6}}), awake = pulse({.wake_above = {-1, -1, -1}});
  const double volume = sleepy.total(0);
  EXPECT_LT(rms_difference(sleepy.to(0.15).field(0), awake.to(0.15).field(0)), 1e-6);
  EXPECT_LT(sleepy.solver.cell_steps()[0], awake.solver.cell_steps()[0] / 2);
  EXPECT_NEAR(sleepy.total(0) / volume, 1, 1e-14);
}

TEST(AderDg, ReportsABlowUp) {
  EXPECT_THROW(blast(box_of(6, 6), {.degree = 2, .courant = 8}).to(1), Error);
  EXPECT_THROW(blast(box_of(6, 6), {.degree = 2}, NAN).to(1), Error);
  EXPECT_THROW(blast(box_of(6, 6), {.degree = 2}, -1).to(1), Error);
}

}  // namespace
}  // namespace shoal::hyperbolic
