#include "hyperbolic/finite_volume.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/error.hpp"
#include "hyperbolic/acoustics.hpp"
#include "hyperbolic/team.hpp"

namespace shoal::hyperbolic {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double sound_speed = 2;
constexpr Ends walls{Boundary::wall, Boundary::wall};

Grid unit_square(int nx, int ny, Ends ends) {
  return {{nx, ny}, {1.0 / nx, 1.0 / ny}, {ends, ends}};
}

template <class Pressure>
std::vector<std::vector<double>> still_air(const Grid& grid, Pressure pressure) {
  std::vector fields(3, std::vector<double>(grid.size()));
  for (int j = 0, k = 0; j < grid.cells[y_axis]; ++j) {
    for (int i = 0; i < grid.cells[x_axis]; ++i) {
      fields[0][k++] = pressure((i + 0.5) * grid.spacing[x_axis], (j + 0.5) * grid.spacing[y_axis]);
    }
  }
  return fields;
}

double bang(double x, double y) {
  return std::pow(std::max(0.0, 1 - std::pow(std::hypot(x - 0.3, y - 0.4) / 0.08, 2)), 2);
}

void run(FiniteVolume<double>& solver, double end_time) {
  while (solver.time() < end_time) solver.step_towards(end_time);
}

std::vector<double> pressures(const FiniteVolume<double>& solver, const Grid& grid) {
  std::vector<double> values;
  for (int j = 0; j < grid.cells[y_axis]; ++j) {
    for (int i = 0; i < grid.cells[x_axis]; ++i) values.push_back(solver.at(i, j, 0));
  }
  return values;
}

double standing_wave_error(int cells) {
  const Grid grid = unit_square(cells, cells * 3 / 4, walls);
  const auto mode = [](double x, double y) { return std::cos(pi * x) * std::cos(2 * pi * y); };
  const auto initial = still_air(grid, mode);
  FiniteVolume<double> solver(grid, acoustics::kernel(sound_speed), initial);
  // Steps that halve exactly with the cells, so that their rounding does not colour the order.
  for (int step = 1; step <= 2 * cells; ++step) run(solver, 0.15 * step / cells);
  const double phase = std::cos(std::sqrt(5.0) * pi * sound_speed * 0.3);
  double error = 0;
  for (int k = 0; const double pressure : pressures(solver, grid)) {
    error += std::abs(pressure - phase * initial[0][k++]);
  }
  return error / static_cast<double>(grid.size());
}

TEST(FiniteVolume, SolvesAcousticsToSecondOrder) {
  EXPECT_GT(std::log2(standing_wave_error(100) / standing_wave_error(200)), 1.9);
}

TEST(FiniteVolume, LandsExactlyOnTheEndTime) {
  const Grid grid = unit_square(20, 20, walls);
  FiniteVolume<double> solver(grid, acoustics::kernel(sound_speed), still_air(grid, bang));
  run(solver, 0.1);
  EXPECT_EQ(solver.time(), 0.1);
  EXPECT_EQ(solver.steps(), 6);  // A stable step is 0.9 / 20 / 2, and the first four are shorter.
}

TEST(FiniteVolume, WavesLeaveThroughOpenEnds) {
  const Grid grid = unit_square(200, 2, {});
  const auto pulse = [](double x, double /*y*/) { return bang(x, 0.4); };
  FiniteVolume<double> solver(grid, acoustics::kernel(sound_speed), still_air(grid, pulse));
  run(solver, 0.5);
  for (const double pressure : pressures(solver, grid)) EXPECT_NEAR(pressure, 0, 1e-12);
}

Kernel<double> counting(std::atomic<int>& tiles_swept) {
  Kernel<double> kernel = acoustics::kernel(sound_speed);
  kernel.advance = [&tiles_swept, inner = kernel.advance](Tiles<double>& tiles, const Run<double>& run) {
    tiles_swept += run.tiles.end - run.tiles.begin;
    return inner(tiles, run);
  };
  return kernel;
}

TEST(FiniteVolume, SkipsWhatIsAtRestAndSharesOutRowsWithoutChangingABit) {
  const Grid grid = unit_square(161, 145, walls);
  std::atomic<int> lazy_tiles = 0, all_tiles = 0;
  FiniteVolume<double> lazy(grid, counting(lazy_tiles), still_air(grid, bang), {.threads = 3});
  FiniteVolume<double> eager(grid, counting(all_tiles), still_air(grid, bang), {.wake_above = {-1}});
  run(lazy, 0.1);
  run(eager, 0.1);
  EXPECT_EQ(pressures(lazy, grid), pressures(eager, grid));
  EXPECT_LT(lazy_tiles, all_tiles / 2);
}

TEST(FiniteVolume, FlushesDenormalsOnlyWhileItSteps) {
  const auto flushes = [] {
    const volatile double smallest = std::numeric_limits<double>::min();
    const volatile double half = smallest / 2;
    return half == 0;
  };
  std::atomic<int> sweeps_without = 0;
  const Kernel<double> spy{3, 3, [&](Tiles<double>& /*tiles*/, const hyperbolic::Run<double>& /*run*/) {
                             sweeps_without += flushes() ? 0 : 1;
                             return 1.0;
                           }};
  const Grid grid = unit_square(64, 64, walls);
  FiniteVolume<double> solver(grid, spy, still_air(grid, bang), {.threads = 2});
  solver.step_towards(1);
  EXPECT_EQ(sweeps_without, 0);
  int threads_still_flushing = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads_still_flushing)
  threads_still_flushing += flushes() ? 1 : 0;
  EXPECT_EQ(threads_still_flushing, 0);
}

TEST(FiniteVolume, ReportsAnEndlessWaveSpeed) {
  const Grid grid = unit_square(8, 8, walls);
  EXPECT_THROW(FiniteVolume<double>(grid, acoustics::kernel(INFINITY), still_air(grid, bang)), Error);
}

TEST(TeamRecord, ThreadsRestAWhileOnlyIfOneWouldHaveBeenQuicker) {
  using namespace std::chrono_literals;
  const TeamRecord::Clock::time_point now(1h);
  TeamRecord record;
  record.note(now, 10ms, 1ms);  // One slow stage proves nothing.
  EXPECT_TRUE(record.favours_team(now));
  record.note(now, 90ms, 150ms);
  EXPECT_TRUE(record.favours_team(now));
  record.note(now, 100ms, 20ms);
  EXPECT_FALSE(record.favours_team(now + 100ms));
  EXPECT_TRUE(record.favours_team(now + 2s));
}

}  // namespace
}  // namespace shoal::hyperbolic
