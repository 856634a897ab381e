#include "hyperbolic/targets.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "tsunami/basin.hpp"

namespace shoal::tsunami {
namespace {

/// Cliffs, puddles, films, dry cells and supercritical jets, side by side.
struct RoughWater {
  explicit RoughWater(unsigned seed) {
    std::mt19937 random(seed);
    const auto uniform = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    nx = static_cast<int>(uniform(2, 40));
    ny = static_cast<int>(uniform(2, 40));
    const double relief = std::pow(10, uniform(-2, 1)), dry_share = uniform(0, 0.9), speed = uniform(0, 6);
    for (int k = 0; k < nx * ny; ++k) {
      const double depth = uniform(0, 1) < dry_share ? 0 : std::pow(10, uniform(-4, 0.5));
      columns.push_back({relief * uniform(-1, 1), depth, speed * uniform(-1, 1), speed * uniform(-1, 1)});
    }
  }

  template <class T>
  Basin<T> basin(int threads = 1) const {
    return {{0, 1, nx},
            {0, 1, ny},
            [&](int i, int j, Point) { return columns[j * nx + i]; },
            {},
            {.threads = threads}};
  }

  int nx, ny;
  std::vector<Column> columns;
};

RoughWater any_rough_water() {
  return RoughWater(*rc::gen::resize(100, rc::gen::arbitrary<unsigned>()));
}

template <class T>
void check_depth_and_mass(double tolerance) {
  Basin basin = any_rough_water().basin<T>();
  const double before = basin.mean_depth();
  while (basin.solver.time() < 5) {
    basin.solver.step_towards(5);
    RC_ASSERT(std::ranges::all_of(basin.depths(), [](double depth) { return depth >= 0; }));
    RC_ASSERT(basin.solver.steps() < 400);  // Speeds stay below 70 m/s; a free fall here gives 20.
  }
  RC_ASSERT(std::abs(basin.mean_depth() - before) < tolerance);
}

TEST(ShallowWater, DepthIsNeverNegativeAndMassIsKept) {
  EXPECT_TRUE(rc::check([] { check_depth_and_mass<double>(1e-14); }));
  EXPECT_TRUE(rc::check([] { check_depth_and_mass<float>(1e-5); }));
}

TEST(ShallowWater, MirroredWaterGivesTheMirroredResult) {
  EXPECT_TRUE(rc::check([] {
    const RoughWater water = any_rough_water();
    RoughWater mirrored = water;
    std::ranges::reverse(mirrored.columns);
    for (Column& column : mirrored.columns) column = {column.bed, column.depth, -column.u, -column.v};
    Basin one = water.basin<double>(), other = mirrored.basin<double>();
    one.run(0.3);
    other.run(0.3);
    std::vector<double> expected = one.depths();
    std::ranges::reverse(expected);
    // Mirrored sums round differently, and water this rough can magnify that to 1e-8.
    RC_ASSERT(std::ranges::equal(other.depths(), expected,
                                 [](double a, double b) { return std::abs(a - b) < 1e-6; }));
  }));
}

template <class T>
void check_same_bits() {
  const RoughWater water = any_rough_water();
  const auto result = [&](int threads) {
    Basin basin = water.basin<T>(threads);
    for (int step = 0; step < 6; ++step) basin.solver.step_towards(100);
    return std::array{basin.field(excess), basin.field(discharge_x), basin.field(discharge_y)};
  };
  const auto expected = result(1);
  RC_ASSERT(result(3) == expected);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const bool same = result(1) == expected;
    hwy::SetSupportedTargetsForTest(0);
    RC_ASSERT(same);
  }
}

TEST(ShallowWater, EverySimdTargetAndThreadCountGivesTheSameBits) {
  EXPECT_TRUE(rc::check([] { check_same_bits<float>(); }));
  EXPECT_TRUE(rc::check([] { check_same_bits<double>(); }));
}

}  // namespace
}  // namespace shoal::tsunami
