#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tsunami/basin.hpp"
#include "tsunami/dam_break.hpp"
#include "tsunami/simulator.hpp"
#include "tsunami/tohoku.hpp"

namespace shoal::tsunami {
namespace {

constexpr double g = 9.81;
constexpr Water thin_film{.dry_depth = 1e-8};

double largest_size(const std::vector<double>& values) {
  return std::max(std::ranges::max(values), -std::ranges::min(values));
}

const Raster& japan() {
  static const Raster heights = Simulator(tohoku_example(), 1).bed_of(0);
  return heights;
}

// Negative limits keep every tile awake. The higher level floods the coast, and is not exact in binary.
TEST(ShallowWater, LakeOverRealBathymetryStaysAtRest) {
  for (const double level : {0.0, 12.3}) {
    const auto lake = [&](int i, int j, Point) {
      return Column{japan()(i, j), std::max(level - japan()(i, j), 0.0)};
    };
    Basin basin(japan().x, japan().y, lake, {}, {.wake_above = {-1, -1, -1}});
    const std::vector<double> before = basin.depths();
    basin.run(7000);
    const double drift = largest_size(
        basin.each([&](int i, int j) { return basin.depth(i, j) - before[j * basin.x.count + i]; }));
    RecordProperty("drift_at_" + std::to_string(level), testing::PrintToString(drift));
    EXPECT_GT(basin.solver.steps(), 100);
    EXPECT_LE(drift, 1e-11);  // A depth of 9000 m rounds to 2e-12 m.
    EXPECT_LE(largest_size(basin.field(discharge_x)), 1e-9);
    EXPECT_LE(largest_size(basin.field(discharge_y)), 1e-9);
  }
}

TEST(ShallowWater, ClosedBasinKeepsItsMassWhileTheCoastFloods) {
  const auto hump = [](int i, int j, Point p) {
    const double surface = 100 * std::exp(-std::pow(std::hypot(p.x - 50e3, p.y) / 80e3, 2));
    return Column{japan()(i, j), japan()(i, j) < 0 ? surface - japan()(i, j) : 0};
  };
  Basin basin(japan().x, japan().y, hump, {}, {.wake_above = {1e-3, 0.2, 0.2}});
  const auto mean_excess = [&] {
    return basin.mean([&](int i, int j) { return basin.solver.at(i, j, excess); });
  };
  const double before = mean_excess();
  basin.run(20000);
  RecordProperty("change", testing::PrintToString(mean_excess() / before - 1));
  EXPECT_NEAR(mean_excess() / before, 1, 1e-13);  // Of the wave's volume, not merely the ocean's.
  EXPECT_GT(basin.mean([&](int i, int j) { return japan()(i, j) > 0 ? basin.depth(i, j) : 0; }), 0);
}

Basin<> smooth_wave(int cells) {
  const auto column = [](int, int, Point p) {
    const auto bell = [&](double x, double y) {
      return std::exp(-(std::pow(p.x - x, 2) + std::pow(p.y - y, 2)) / 0.06);
    };
    const double floor = -1 + 0.3 * bell(0.1, -0.05);
    return Column{floor, 0.05 * bell(-0.05, 0) - floor, 0.3 * bell(0, 0.1), -0.2 * bell(0.05, 0)};
  };
  Basin basin(Ticks::centres(-1.2, 1.2, cells), Ticks::centres(-1.2, 1.2, cells), column);
  // Steps that halve exactly with the cells, so that their rounding does not colour the order.
  for (int step = 1; step <= cells / 2; ++step) basin.run(0.2 * step / cells);
  return basin;
}

double difference(const Basin<>& coarse, const Basin<>& fine, Field field) {
  return coarse.mean([&](int i, int j) {
    double sum = 0;
    for (int k = 0; k < 4; ++k) sum += fine.solver.at(2 * i + k % 2, 2 * j + k / 2, field);
    return std::abs(coarse.solver.at(i, j, field) - sum / 4);
  });
}

TEST(ShallowWater, SmoothWaveOverAHillConvergesAtSecondOrder) {
  const Basin coarse = smooth_wave(128), middle = smooth_wave(256), fine = smooth_wave(512);
  for (const Field field : {excess, discharge_x, discharge_y}) {
    const double order = std::log2(difference(coarse, middle, field) / difference(middle, fine, field));
    RecordProperty("order_" + std::to_string(field), testing::PrintToString(order));
    EXPECT_GT(order, 1.9) << "field " << field;
  }
}

double dam_break_error(double ahead, int cells, bool along_x) {
  const Ticks along = Ticks::centres(-10, 10, cells), across = Ticks::centres(0, 1, 2);
  const auto dam = [&](int, int, Point p) { return Column{0, (along_x ? p.x : -p.y) < 0 ? 1 : ahead}; };
  Basin basin(along_x ? along : across, along_x ? across : along, dam, thin_film);
  basin.run(1);
  EXPECT_GE(std::ranges::min(basin.depths()), ahead - 1e-12);
  EXPECT_LE(std::ranges::max(basin.depths()), 1 + 1e-12);
  return basin.mean([&](int i, int j) {
    return std::abs(basin.depth(i, j) - dam_break_depth(ahead, along_x ? along[i] : -along[j]));
  });
}

class DamBreak : public testing::TestWithParam<double> {};

TEST_P(DamBreak, MatchesTheExactSolutionWithoutOvershoot) {
  for (const bool along_x : {true, false}) {
    const double coarse = dam_break_error(GetParam(), 400, along_x);
    const double fine = dam_break_error(GetParam(), 1600, along_x);
    RecordProperty("errors", testing::PrintToString(std::pair(coarse, fine)));
    EXPECT_LT(fine, (1 - GetParam()) / 1600);  // Less than moving the dam by one cell.
    EXPECT_LT(fine, coarse / 3);               // A discontinuity allows first order at best.
  }
}

INSTANTIATE_TEST_SUITE_P(WetAndDryBeds, DamBreak, testing::Values(0.5, 0.05, 0.0));

/// Thacker (1981): a tilted plane of water circles in a paraboloid, with a moving shore.
double bowl_error(int cells) {
  const double omega = std::sqrt(2 * g * 0.1);
  const auto exact = [&](Point p, double t) {
    const double floor = 0.1 * (p.x * p.x + p.y * p.y - 1);
    const double surface = 0.05 * (2 * p.x * std::cos(omega * t) + 2 * p.y * std::sin(omega * t) - 0.5);
    return Column{floor, std::max(surface - floor, 0.0), -0.5 * omega * std::sin(omega * t),
                  0.5 * omega * std::cos(omega * t)};
  };
  const Ticks ticks = Ticks::centres(-2, 2, cells);
  Basin basin(ticks, ticks, [&](int, int, Point p) { return exact(p, 0); }, {.dry_depth = 1e-5});
  const double volume = basin.mean_depth();
  const double time = 1.25 * 2 * std::numbers::pi / omega;
  basin.run(time);
  EXPECT_NEAR(basin.mean_depth() / volume, 1, 1e-12);
  return basin.mean([&](int i, int j) {
    return std::abs(basin.depth(i, j) - exact({ticks[i], ticks[j]}, time).depth);
  }) / volume;
}

TEST(ShallowWater, FollowsThackersBowl) {
  const double coarse = bowl_error(100), fine = bowl_error(200);
  RecordProperty("errors", testing::PrintToString(std::pair(coarse, fine)));
  EXPECT_LT(fine, 0.01);
  EXPECT_LT(fine, coarse / 2);
}

}  // namespace
}  // namespace shoal::tsunami
