#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <numbers>
#include <set>

#include "surrogate/design.hpp"
#include "surrogate/gaussian_process.hpp"
#include "surrogate/hyperparameter_search.hpp"

namespace shoal::surrogate {
namespace {

Vectors design(std::size_t count, std::size_t dimensions, std::uint64_t seed = 0) {
  return latin_hypercube(count, dimensions, {"test", {.seed = seed}});
}

Vectors values_at(const Vectors& points, Vector (*function)(const Vector&)) {
  Vectors values;
  for (const Vector& x : points) values.push_back(function(x));
  return values;
}

Vector waves(const Vector& x) {
  return {std::sin(6 * x[0]) + x[1] * x[1], 1e6 + std::cos(4 * x[0] * x[1])};
}

Vector predict(const GaussianProcess& process, const Vector& x) {
  Vector sums(process.outputs());
  process.add_prediction(x, sums);
  return sums;
}

TEST(LatinHypercube, FillsEverySliceOfEveryAxisOnce) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const auto count = *rc::gen::inRange<std::size_t>(1, 200);
    for (const Vector& axis : transposed(design(count, 3, seed))) {
      std::set<std::size_t> slices;
      for (const double x : axis) slices.insert(static_cast<std::size_t>(x * static_cast<double>(count)));
      RC_ASSERT(slices.size() == count);
      RC_ASSERT(*slices.rbegin() == count - 1);
    }
  }));
}

TEST(FarthestPoints, AvoidWhatIsTakenAndNeverRepeat) {
  const std::vector<std::size_t> expected{3, 1, 2};
  EXPECT_EQ(farthest_points({{0}, {4}, {9}, {10}, {10}}, {{0}}, 5), expected);
}

TEST(Matern, FollowsItsFormula) {
  const Matern kernel({{0, 0}, {3, 8}}, {1, 2});
  Vector correlations(kernel.padded_size());
  kernel.correlate(Vector{0, 0}, 0, correlations.data());
  const double s = 5 * std::sqrt(5.0);
  EXPECT_DOUBLE_EQ(correlations[0], 1);
  EXPECT_NEAR(correlations[1], (1 + s + s * s / 3) * std::exp(-s), 1e-16);
}

TEST(MarginalLikelihood, OfTwoPointsHasItsClosedForm) {
  const double s = std::sqrt(5.0);
  const double r = (1 + s + s * s / 3) * std::exp(-s);
  const double variance = 1 / (1.1 - r);
  const Conditioned process = condition({{0}, {1}}, {{4, 6}}, {{1}, 0.1}).value();
  EXPECT_NEAR(process.cost, std::log(2 * std::numbers::pi * variance) + 1 + 0.5 * std::log(1.21 - r * r),
              1e-12);
  EXPECT_NEAR(process.means[0], 5, 1e-12);
}

TEST(MarginalLikelihood, HasTheGradientThatDifferencesGive) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const Vectors points = design(*rc::gen::inRange<std::size_t>(5, 100), 2, seed);
    const Vectors outputs =
        transposed(values_at(points, [](const Vector& x) { return Vector{waves(x)[0], x[0] * x[1]}; }));
    RandomStream random("hyperparameters", {.seed = seed});
    const Hyperparameters centre{{0.1 + random.uniform(), 0.1 + random.uniform()},
                                 1e-3 + 0.1 * random.uniform()};
    const Vector gradient = condition(points, outputs, centre).value().gradient;
    for (std::size_t i = 0; i < 3; ++i) {
      const auto cost = [&](double step) {
        Hyperparameters moved = centre;
        (i < 2 ? moved.length_scales[i] : moved.nugget) *= std::exp(step);
        return condition(points, outputs, moved).value().cost;
      };
      RC_ASSERT(std::abs((cost(1e-5) - cost(-1e-5)) / 2e-5 - gradient[i]) < 1e-4);
    }
  }));
}

TEST(HyperparameterSearch, IgnoresAnInputThatDoesNotMatter) {
  const Vectors points = design(80, 3);
  const Vector scales =
      most_likely_hyperparameters(points, {transposed(values_at(points, waves))[0]}).length_scales;
  EXPECT_GT(scales[1], scales[0]);
  EXPECT_GT(scales[2], 20 * scales[1]);
}

TEST(GaussianProcess, LearnsASmoothFunctionInAnyUnits) {
  const auto in_units = [](const Vector& x) { return Vector{4e5 * x[0] + 1e7, 1e-6 * x[1]}; };
  const Vectors points = design(150, 2);
  const GaussianProcess process(values_at(points, in_units), values_at(points, waves));
  for (Vector x : design(100, 2, 1)) {
    for (double& coordinate : x) coordinate = 0.1 + 0.8 * coordinate;  // Corners lie beyond the data.
    EXPECT_NEAR(predict(process, in_units(x))[0], waves(x)[0], 2e-3);
    EXPECT_NEAR(predict(process, in_units(x))[1], waves(x)[1], 2e-3);
  }
}

TEST(GaussianProcess, SmoothsNoiseAndKnowsItsSize) {
  const Vectors points = design(300, 2);
  Vectors values = values_at(points, waves);
  RandomStream noise("noise", {});
  for (Vector& row : values) row[0] += 0.1 * noise.normal();
  const GaussianProcess process(points, values);
  double left_out = 0;
  double from_truth = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    left_out += std::pow(process.leave_one_out()[0][i], 2) / 300;
    from_truth += std::pow(predict(process, points[i])[0] - waves(points[i])[0], 2) / 300;
  }
  EXPECT_NEAR(std::sqrt(left_out), 0.1, 0.02);
  EXPECT_LT(std::sqrt(from_truth), 0.04);
}

TEST(GaussianProcess, TakesLongOutputsConstantOnesAndRepeatedPoints) {
  const auto series = [](const Vector& x) {
    Vector values{7};
    while (values.size() < 200)
      values.push_back(std::sin(x[0] + 0.01 * static_cast<double>(values.size()) * x[1]));
    return values;
  };
  Vectors points = design(60, 2);
  points.push_back(points.front());
  const Vector predicted = predict(GaussianProcess(points, values_at(points, series)), {0.4, 0.6});
  EXPECT_EQ(predicted[0], 7);
  for (std::size_t i = 0; i < 200; ++i) EXPECT_NEAR(predicted[i], series({0.4, 0.6})[i], 1e-3);
}

}  // namespace
}  // namespace shoal::surrogate
