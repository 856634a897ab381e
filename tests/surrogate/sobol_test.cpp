#include "surrogate/sobol.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <set>

namespace shoal::surrogate {
namespace {

TEST(SobolSequence, FillsEverySliceOfEveryAxisOnce) {
  const SobolSequence sequence(200, {"test", {}});
  Vectors points;
  for (std::uint32_t i = 0; i < 256; ++i) points.push_back(sequence.point(i));
  for (const Vector& axis : transposed(points)) {
    std::set<int> slices;
    for (const double u : axis) slices.insert(static_cast<int>(u * 256));
    EXPECT_EQ(slices.size(), 256);
  }
}

// Nested scrambling keeps the number of leading digits that two points share, and nothing else.
TEST(SobolSequence, IsAScramblingOfBoostsPoints) {
  constexpr std::size_t dimensions = 40;
  const SobolSequence sequence(dimensions, {"test", {}});
  const auto digits = [](double u) { return static_cast<std::uint32_t>(std::ldexp(u, 32)); };
  const Vector origin = sequence.point(0);
  boost::random::sobol_engine<std::uint32_t, 32> plain(dimensions);
  for (std::uint32_t i = 1; i < 5000; ++i) {
    const Vector point = sequence.point(i ^ i >> 1);  // Boost goes in the order of Gray's code.
    for (std::size_t axis = 0; axis < dimensions; ++axis)
      ASSERT_EQ(std::countl_zero(digits(point[axis]) ^ digits(origin[axis])), std::countl_zero(plain()));
  }
}

TEST(SobolSequence, IsUnbiasedAndItsVarianceFallsWithTheCubeOfThePoints) {
  constexpr int points = 256;
  constexpr std::uint64_t seeds = 400;
  double sum = 0;
  double squares = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const SobolSequence sequence(3, {"test", {.seed = seed}});
    double error = -0.5;
    for (std::uint32_t i = 0; i < points; ++i) error += sequence.point(i)[2] / points;
    sum += error;
    squares += error * error;
  }
  const double variance = 1.0 / (12.0 * points * points * points);
  EXPECT_NEAR(squares / seeds / variance, 1, 0.25);
  EXPECT_LT(std::abs(sum), 4 * std::sqrt(seeds * variance));
}

}  // namespace
}  // namespace shoal::surrogate
