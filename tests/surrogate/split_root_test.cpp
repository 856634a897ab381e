#include "surrogate/split_root.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include <cmath>
#include <numeric>
#include <set>

#include "surrogate/design.hpp"

namespace shoal::surrogate {
namespace {

Vector correlations(const Kernel& kernel, const Vector& x) {
  Vector values(kernel.padded_size());
  kernel.correlate(x, 0, values.data());
  return values;
}

using Precise = std::vector<long double>;

/// Forward substitution with the rows of a Cholesky factor.
Precise whitened(const std::vector<Precise>& factor, const Vector& values) {
  Precise image;
  for (const Precise& row : factor) {
    const long double known = std::inner_product(image.begin(), image.end(), row.begin(), 0.0L);
    image.push_back((values[image.size()] - known) / row.back());
  }
  return image;
}

long double squared_length(const Precise& x) {
  return std::inner_product(x.begin(), x.end(), x.begin(), 0.0L);
}

TEST(SplitRoot, GivesTheVarianceOfExtendedPrecisionOrDeclines) {
  std::size_t answers = 0;
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    RandomStream random("case", {.seed = seed});
    const std::size_t inputs = 1 + random.below(2);
    const Vectors points = latin_hypercube(64 + random.below(130), inputs, {"design", {.seed = seed}});
    const Hyperparameters chosen{static_cast<Family>(random.below(3)),
                                 Vector(inputs, std::pow(10, 2 * random.uniform() - 1)),
                                 std::pow(10, 1 - 11 * random.uniform())};
    const std::optional<SplitRoot> split = SplitRoot::make(points, chosen);
    if (!split) return;
    const Kernel kernel(chosen.family, points, chosen.length_scales);
    std::vector<Precise> factor;
    for (const Vector& x : points) {
      Precise row = whitened(factor, correlations(kernel, x));
      row.push_back(std::sqrt(1 + chosen.nugget - squared_length(row)));
      factor.push_back(row);
    }
    for (const Vector& x :
         {points[0], Vector(inputs, random.uniform()), Vector(inputs, 1.2), Vector(inputs, 1e3)}) {
      const Vector near = correlations(kernel, x);
      const std::optional<double> share = split->unexplained(near.data());
      if (!share) continue;
      ++answers;
      const long double expected = 1 - squared_length(whitened(factor, near));
      RC_ASSERT(std::abs(*share - expected) < 1e-4 * (expected + chosen.nugget));
    }
  }));
  EXPECT_GT(answers, 100);
}

TEST(SplitRoot, DeclinesAFitWithoutNoise) {
  EXPECT_FALSE(SplitRoot::make(latin_hypercube(256, 2, {"design", {}}), {Family::matern52, {1, 1}, 1e-10}));
}

TEST(SplitRoot, DeclinesAPointWhereItsBoundIsTooWide) {
  const Vectors points = latin_hypercube(256, 2, {"design", {}});
  const SplitRoot split = SplitRoot::make(points, {Family::matern52, {2, 2}, 1e-4}).value();
  Vector near = correlations({Family::matern52, points, {2, 2}}, {0.3, 0.4});
  EXPECT_TRUE(split.unexplained(near.data()));
  near[200] += 1;
  EXPECT_FALSE(split.unexplained(near.data()));
}

TEST(SplitRoot, GivesTheSameBitsOnEverySimdTarget) {
  const Vectors points = latin_hypercube(200, 2, {"design", {}});
  const Vector near = correlations({Family::matern52, points, {2, 2}}, {0.3, 0.4});
  std::set<double> shares;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    shares.insert(
        SplitRoot::make(points, {Family::matern52, {2, 2}, 1e-4}).value().unexplained(near.data()).value());
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_EQ(shares.size(), 1);
}

}  // namespace
}  // namespace shoal::surrogate
