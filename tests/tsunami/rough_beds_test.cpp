#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "tsunami/solution.hpp"

namespace shoal::tsunami {
namespace {

constexpr double half_width = 200e3;

/// The bed that a scheme used, and the highest surface, in each subcell.
struct Maps {
  std::vector<double> beds;
  std::vector<float> highest;
};

Maps solve(const Level& level, const Raster& heights) {
  const Domain domain{.box = {{-half_width, -half_width}, {half_width, half_width}}, .end_time = 1200};
  const Raster hump =
      tabulate(heights.x, heights.y, 1, [](Point p) { return 2 * std::exp(-(p.x * p.x + p.y * p.y) / 2e9); });
  const auto solution = start_solution({domain, level, heights, hump, 2, {}}, 1, hyperbolic::single_rank());
  Maps maps{heights.values, std::vector<float>(heights.values.size())};
  solution->read_bed(maps.beds);
  std::vector<float> surface = maps.highest;
  for (int time = 20; time <= domain.end_time; time += 20) {
    while (solution->time() < time) solution->step_towards(time);
    solution->read_excess(surface);
    for (std::size_t k = 0; k < surface.size(); ++k)
      maps.highest[k] = std::max(maps.highest[k], std::abs(surface[k]));
  }
  return maps;
}

/// A sea 5 km deep, with a narrow ridge and a field of blocks that all stay 250 m under water.
Raster rough_bed(int subcells, unsigned seed) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) { return std::lerp(low, high, random() / 4294967296.0); };
  const double angle = between(0, 6.3), width = between(4e3, 20e3), block = between(8e3, 30e3);
  std::vector<double> blocks(51 * 51);
  const double tallest = between(500, 4750);
  for (double& height : blocks) height = between(0, tallest);
  const Ticks ticks = Ticks::centres(-half_width, half_width, subcells);
  return tabulate(ticks, ticks, 1, [&](Point p) {
    const double across = p.x * std::cos(angle) + p.y * std::sin(angle);
    const auto index = [&](double place) { return static_cast<int>((place + half_width) / block); };
    if (across < -60e3) return blocks[51 * index(p.y) + index(p.x)] - 5000;
    return 4750 * std::exp(-0.5 * std::pow((across - 100e3) / width, 2)) - 5000;
  });
}

TEST(AderDgOnRoughBeds, RaisesNoFalseWavesAndNoFalseLand) {
  for (unsigned seed = 0; seed < 21; ++seed) {
    const int degree = 1 + seed % 7, cells = 130 / (2 * degree + 1);
    const Level level{.cells = {cells, cells}, .scheme = Scheme::ader_dg, .degree = degree};
    const int subcells = cells * level.subcells();
    const Raster heights = rough_bed(subcells, seed);
    const Maps found = solve(level, heights), expected = solve({{subcells, subcells}}, heights);
    double gain = 0, misfit = 0;
    for (std::size_t k = 0; k < heights.values.size(); ++k) {
      gain = std::max(gain, found.highest[k] / (expected.highest[k] + 0.02));
      misfit = std::max(misfit, std::abs(found.beds[k] / expected.beds[k] - 1));
    }
    EXPECT_LT(gain, 1.3) << "seed " << seed;
    EXPECT_LT(misfit, 0.101) << "seed " << seed;
  }
}

}  // namespace
}  // namespace shoal::tsunami
