#include <gtest/gtest.h>

#include <numbers>

#include "hyperbolic/dg_run.hpp"
#include "hyperbolic/thread_ranks.hpp"
#include "support/fixtures.hpp"
#include "tsunami/dam_break.hpp"
#include "tsunami/simulator.hpp"
#include "tsunami/tohoku.hpp"
#include "tsunami/water_dg.hpp"

namespace shoal::tsunami {
namespace {

using hyperbolic::box_of;
using hyperbolic::DgOptions;
using hyperbolic::DgRun;
using hyperbolic::Grid;

class ShallowWaterOfDegree : public ::testing::TestWithParam<int> {};

TEST_P(ShallowWaterOfDegree, CurrentOverHillsConvergesAtFullOrder) {
  const int degree = GetParam();
  const auto sea = [](double x, double y) {
    constexpr double turn = 2 * std::numbers::pi;
    return std::array{0.02 * std::sin(turn * (x + y)), 1 + 0.05 * std::cos(turn * y), 0.8,
                      -1 + 0.05 * std::sin(turn * x) * std::cos(turn * y)};
  };
  const double order =
      hyperbolic::order_without_exact_solution(std::array{32, 12, 8, 8, 6, 6, 5}[degree - 1], [&](int cells) {
        const Grid grid = box_of(cells, cells);
        DgRun run(grid, shallow_water_equations({.coast_depth = 0.1}), means_of(grid, degree, sea),
                  hyperbolic::smooth_and_periodic(degree));
        EXPECT_EQ(run.to(0.05).solver.cell_steps()[1], 0);
        return run;
      });
  RecordProperty("order", ::testing::PrintToString(order));
  EXPECT_GT(order, degree + 0.75);
}

double dam_break_error(int degree, double ahead, int cells) {
  const Grid grid = box_of(cells, 1, 20);
  const auto dam = [=](double x, double /*y*/) { return std::array{x < 10 ? 1 : ahead, 0.0, 0.0, 0.0}; };
  DgRun run(grid, shallow_water_equations({.dry_depth = 1e-8, .coast_depth = 0.01}),
            means_of(grid, degree, dam), {.degree = degree, .periodic = {false, true}});
  const std::vector<double> depths = run.to(1).field(excess);
  const Ticks ticks = Ticks::centres(-10, 10, run.width());
  double error = 0;
  for (int i = 0; i < ticks.count; ++i)
    error += std::abs(depths[i] - dam_break_depth(ahead, ticks[i])) / ticks.count;
  const double overshoot = std::max(std::ranges::max(depths) - 1, ahead - std::ranges::min(depths));
  ::testing::Test::RecordProperty(fmt::format("error_overshoot_{}_{}", ahead, cells),
                                  fmt::format("{:.2g} {:.2g}", error, overshoot));
  EXPECT_LT(overshoot, 3e-4);  // The maximum principle has a slack of 1e-5 in each of many steps.
  EXPECT_GE(std::ranges::min(depths), 0);
  EXPECT_LT(run.limited_cells(), cells * 4 / 5);  // The dry half always is.
  return error;
}

TEST_P(ShallowWaterOfDegree, DamBreaksMatchTheExactSolutionsWithoutOvershoot) {
  const int cells = 200 / (2 * GetParam() + 1) * 2;
  for (const double ahead : {0.5, 0.05, 0.0}) {
    const double coarse = dam_break_error(GetParam(), ahead, cells),
                 fine = dam_break_error(GetParam(), ahead, 2 * cells);
    EXPECT_LT(fine, 1.5 * (1 - ahead) / 800);  // As much as moving the dam by a subcell and a half.
    EXPECT_LT(fine, coarse / 1.5);
  }
}

INSTANTIATE_TEST_SUITE_P(AderDg, ShallowWaterOfDegree, ::testing::Range(1, hyperbolic::max_degree + 1));

Scenario tohoku_by_ader_dg(int cells, double end_time) {
  Scenario scenario = tohoku_example();
  scenario.domain.end_time = end_time;
  scenario.levels = {{.cells = {cells, cells}, .scheme = Scheme::ader_dg, .degree = 4}};
  return scenario;
}

/// The sea around Japan between four walls, with this `surface(point)`.
template <class Surface>
DgRun<> japan(Surface surface, const DgOptions& options) {
  static const Raster heights = Simulator(tohoku_by_ader_dg(27, 1), 1).bed_of(0);
  const hyperbolic::Basis basis(4);
  const auto initial = [&](int column, int row, std::span<double> means) {
    for (int k = 0; k < 81; ++k) {
      const int i = column * 9 + k % 9, j = row * 9 + k / 9;
      means[4 * k + bed] = heights(i, j);
      means[4 * k + excess] =
          std::max(surface(Point{heights.x[i], heights.y[j]}) - std::max(heights(i, j), 0.0), 0.0);
    }
    return needs_subcells({}, basis, means);
  };
  return {box_of(27, 27, 1798e3, 1798e3), shallow_water_equations({}), initial, options};
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.size(); ++k) largest = std::max(largest, std::abs(a[k] - b[k]));
  return largest;
}

// Negative limits keep every cell awake. The higher levels flood the coast, and are not exact in binary.
TEST(AderDgOnRealBathymetry, LakeStaysAtRestInBothLayers) {
  for (const double level : {0.0, 12.3, 456.7}) {
    DgRun run = japan([&](Point) { return level; }, {.wake_above = {-1, -1, -1}});
    const std::vector<double> before = run.field(excess), zeros(before.size());
    const double drift = largest_difference(run.to(3000).field(excess), before);
    RecordProperty(fmt::format("drift_at_{}", level), ::testing::PrintToString(drift));
    EXPECT_LE(drift, 1e-11);  // A depth of 9000 m rounds to 2e-12 m.
    EXPECT_LE(largest_difference(run.field(discharge_x), zeros), 1e-9);
    EXPECT_LE(largest_difference(run.field(discharge_y), zeros), 1e-9);
    EXPECT_GT(run.solver.cell_steps()[0], 1e4);
    EXPECT_GT(run.solver.cell_steps()[1], 1e4);
  }
}

double hump(Point p) {
  return 100 * std::exp(-std::pow(std::hypot(p.x - 50e3, p.y) / 80e3, 2));
}

/// Runs on, and returns how far the number of limited cells ranged.
int limiter_moves(DgRun<>& run, int end_time) {
  int fewest = run.limited_cells(), most = fewest;
  for (int time = 100; time <= end_time; time += 100) {
    fewest = std::min(fewest, run.to(time).limited_cells());
    most = std::max(most, run.limited_cells());
  }
  return most - fewest;
}

TEST(AderDgOnRealBathymetry, ChangingLayersDoesNotStirALake) {
  // A ripple of a nanometre sets the limiter off.
  DgRun run = japan([](Point p) { return 12.3 + 1e-11 * hump(p); }, {.absolute_slack = 3e-14});
  const std::vector<double> before = run.field(excess);
  EXPECT_GT(limiter_moves(run, 2000), 3);
  EXPECT_LT(largest_difference(run.field(excess), before), 2e-9);
}

TEST(AderDgOnRealBathymetry, ClosedBasinKeepsItsMassWhileTheLimiterMoves) {
  DgRun run = japan(hump, {.wake_above = {1e-3, 0.2, 0.2}, .absolute_slack = 3e-3});
  const double before = run.total(excess);
  EXPECT_GT(limiter_moves(run, 5000), 20);
  RecordProperty("change", ::testing::PrintToString(run.total(excess) / before - 1));
  EXPECT_NEAR(run.total(excess) / before, 1, 1e-13);  // Of the wave's volume, not merely the ocean's.
}

TEST(AderDgOnRealBathymetryLong, WavesOnlyFadeWithoutTheMaximumPrinciple) {
  DgRun run = japan([](Point p) { return hump(p) / 100; }, {.absolute_slack = INFINITY});
  const auto rms_height = [&](double time) {
    const std::vector<double> surface = run.to(time).field(excess);
    return hyperbolic::rms_difference(surface, std::vector<double>(surface.size()));
  };
  const double early = rms_height(3e4);
  EXPECT_LT(rms_height(13e4), 0.8 * early);
}

/// Keeps the last maps that it was shown.
struct LastMaps : Observer {
  void begin(const Raster& heights) override {
    floor = heights.values;
    surface.resize(floor.size());
    limited.resize(floor.size());
  }
  void observe(const Sea& sea) override {
    if (sea.time() < 2000) return;
    sea.read_excess(surface);
    sea.read_limited(limited);
  }

  std::vector<double> floor;
  std::vector<float> surface;
  std::vector<std::uint8_t> limited;
};

TEST(AderDgLevel, GivesTheSameSeriesAndMapsOnAnyThreadsAndRanks) {
  const Scenario scenario = tohoku_by_ader_dg(27, 2000);
  const Point shift{12e3, -7e3};
  LastMaps expected;
  const Outcome alone = Simulator(scenario, 1).run(0, shift, &expected);
  EXPECT_EQ(alone.peaks[0].status, Peak::Status::found);
  EXPECT_EQ(expected.limited.front(), 1);
  EXPECT_EQ(expected.limited[243 * 60 + 180], 0);
  EXPECT_EQ(Simulator(scenario, 2).run(0, shift).series, alone.series);
  for (const int size : {2, 4}) {
    std::mutex reading;  // netCDF is not safe on threads.
    hyperbolic::ThreadRanks::run(size, [&](hyperbolic::Ranks& ranks) {
      std::unique_lock lock(reading);
      const Simulator simulator(scenario, 1, ranks);
      lock.unlock();
      if (ranks.rank() > 0) return simulator.follow();
      LastMaps maps;
      EXPECT_EQ(simulator.run(0, shift, &maps).series, alone.series);
      simulator.dismiss_followers();
      EXPECT_TRUE(maps.floor == expected.floor && maps.surface == expected.surface &&
                  maps.limited == expected.limited);
    });
  }
}

TEST(AderDgLevel, MatchesGeoClawOnItsFinestGrid) {
  const auto folder = testing::reference_file("tohoku");
  if (!folder) GTEST_SKIP() << "SHOAL_REFERENCE_DIR is unset";
  Scenario scenario = tohoku_ucsb(*folder);
  scenario.levels = tohoku_by_ader_dg(81, 1).levels;
  const std::vector<Peak> peaks = Simulator(scenario, 1).run(0, {}).peaks;
  RecordProperty("peaks", fmt::format("{:.3f} m at {:.0f} s, {:.3f} m at {:.0f} s", peaks[0].height,
                                      peaks[0].time, peaks[1].height, peaks[1].time));
  // GeoClaw on 810 x 810 cells.
  EXPECT_NEAR(peaks[0].time, 1799.6, 30);
  EXPECT_NEAR(peaks[1].time, 5232.4, 30);
  EXPECT_NEAR(peaks[0].height / 2.119, 1, 0.01);
  EXPECT_NEAR(peaks[1].height / 0.582, 1, 0.01);
}

}  // namespace
}  // namespace shoal::tsunami
