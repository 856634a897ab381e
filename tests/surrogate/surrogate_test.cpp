#include <gtest/gtest.h>
#include <hwy/highway.h>
#include <rapidcheck.h>

#include <algorithm>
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

Vector variances(const GaussianProcess& process, const Vector& x) {
  Vectors both(2, Vector(process.outputs()));
  process.add_prediction(x, both[0], both[1]);
  return both[1];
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

Family any_family() {
  return *rc::gen::element(Family::matern32, Family::matern52, Family::rbf);
}

TEST(Kernel, FollowsItsFormulas) {
  EXPECT_TRUE(rc::check([] {
    const double r = *rc::gen::inRange(0, 1400) / 100.0;
    const auto correlation = [&](Family family) {
      const Kernel kernel(family, {{0.6 * r, 1.6 * r}}, {1, 2});
      Vector correlations(kernel.padded_size());
      kernel.correlate(Vector{0, 0}, 0, correlations.data());
      return correlations[0];
    };
    const double s3 = std::sqrt(3.0) * r;
    const double s5 = std::sqrt(5.0) * r;
    RC_ASSERT(std::abs(correlation(Family::matern32) / (1 + s3) / std::exp(-s3) - 1) < 1e-13);
    RC_ASSERT(std::abs(correlation(Family::matern52) / (1 + s5 + s5 * s5 / 3) / std::exp(-s5) - 1) < 1e-13);
    RC_ASSERT(std::abs(correlation(Family::rbf) / std::exp(-r * r / 2) - 1) < 1e-13);
  }));
}

TEST(Matrix, FactorisesAndInvertsAcrossPanels) {
  const std::size_t size = 560;  // More than two panels, and no power of two.
  RandomStream random("matrix", {});
  Matrix original(size, size);
  Matrix inverse_root(size, size);
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = j; i < size; ++i)
      original(i, j) = original(j, i) = random.normal() + (i == j ? 60 : 0);
    inverse_root(j, j) = 1;
  }
  Matrix factor = original;
  ASSERT_TRUE(factorise(factor));
  divide_by_transpose(inverse_root, Shape::upper, factor);
  Matrix negated(size, size);
  subtract_product(negated, inverse_root, inverse_root, {{0, size}, {0, size}, Shape::lower, Shape::upper});
  for (std::size_t i = 0; i < size; i += 13) {
    for (std::size_t j = 0; j < size; j += 7) {
      double product = 0;
      for (std::size_t k = 0; k < size; ++k)
        product -= original(k, i) * negated(std::max(k, j), std::min(k, j));
      ASSERT_NEAR(product, i == j ? 1 : 0, 1e-13);
    }
  }
  original(300, 300) = -1;
  EXPECT_FALSE(factorise(original));
}

TEST(MarginalLikelihood, OfTwoPointsHasItsClosedForm) {
  const double s = std::sqrt(5.0);
  const double r = (1 + s + s * s / 3) * std::exp(-s);
  const double variance = 1 / (1.1 - r);
  const Conditioned process =
      MarginalLikelihood({{0}, {1}}, {{4, 6}}).condition({Family::matern52, {1}, 0.1}).value();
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
    const Hyperparameters centre{
        any_family(), {0.1 + random.uniform(), 0.1 + random.uniform()}, 1e-3 + 0.1 * random.uniform()};
    MarginalLikelihood likelihood(points, outputs);
    const Vector gradient = likelihood.gradient(likelihood.condition(centre).value());
    for (std::size_t i = 0; i < 3; ++i) {
      const auto cost = [&](double step) {
        Hyperparameters moved = centre;
        (i < 2 ? moved.length_scales[i] : moved.nugget) *= std::exp(step);
        return likelihood.condition(moved).value().cost;
      };
      RC_ASSERT(std::abs((cost(1e-5) - cost(-1e-5)) / 2e-5 - gradient[i]) < 1e-4);
    }
  }));
}

TEST(HyperparameterSearch, IgnoresAnInputThatDoesNotMatter) {
  const Vectors points = design(80, 3);
  const Vector scales =
      most_likely_hyperparameters(Family::matern52, points, {transposed(values_at(points, waves))[0]})
          .length_scales;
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

Vector steep(const Vector& x) {
  return {std::exp(30 * x[0] - 10 * x[1] * x[1]), std::sinh(20 * (x[0] - x[1])), 1e200 * waves(x)[0]};
}

TEST(GaussianProcess, KeepsItsRelativeErrorSmallOverManyOrdersOfMagnitude) {
  const Vectors points = design(100, 2);
  for (const bool shared : {false, true}) {
    const GaussianProcess process(points, values_at(points, steep), {.shared_kernel = shared});
    for (const Vector& x : Vectors{{0.1, 0.8}, {0.3, 0.6}, {0.85, 0.2}}) {
      for (std::size_t k = 0; k < 3; ++k) EXPECT_NEAR(predict(process, x)[k] / steep(x)[k], 1, 0.1) << k;
    }
  }
}

TEST(GaussianProcess, HasTheDerivativesThatDifferencesGive) {
  const Vectors points = design(40, 2);
  Vectors values = values_at(points, steep);
  RandomStream random("noise", {});
  for (Vector& row : values)
    row = {row[0] * (1 + 0.1 * random.normal()), row[2] / 1e200 + 0.1 * random.normal()};
  for (const Family family : {Family::matern32, Family::matern52, Family::rbf}) {
    const GaussianProcess process(points, values, {family});
    for (const Vector& x : design(5, 2, 1)) {
      const Vector direction{random.normal(), random.normal()};
      const Vector ahead = predict(process, {x[0] + 2e-4 * direction[0], x[1] + 2e-4 * direction[1]});
      const Vector behind = predict(process, {x[0] - 2e-4 * direction[0], x[1] - 2e-4 * direction[1]});
      Vector slopes(2);
      process.add_slopes(x, direction, slopes);
      for (std::size_t k = 0; k < 2; ++k)
        EXPECT_NEAR((ahead[k] - behind[k]) / 4e-4, slopes[k], 1e-4 * std::hypot(slopes[k], ahead[k]));
      Vector gradient(2);
      process.add_gradient(x, Vector{1 / slopes[0], 2 / slopes[1]}, gradient);
      EXPECT_NEAR(gradient[0] * direction[0] + gradient[1] * direction[1], 3, 1e-6);
    }
  }
}

TEST(GaussianProcess, LeaveOneOutErrorIsThatOfAFitWithoutThePoint) {
  Vectors points = design(50, 2);
  Vectors values = values_at(points, [](const Vector& x) { return Vector{std::sin(25 * x[0]) + x[1]}; });
  const GaussianProcess whole(points, values);
  const Vector x = points.back();
  const double value = values.back()[0];
  points.pop_back();
  values.pop_back();
  const auto without = GaussianProcess::restore(points, values, {whole.groups()[0].choice()});
  // The constant mean is estimated again, which moves the prediction a little.
  EXPECT_NEAR(whole.leave_one_out()[0].back() / (value - predict(without, x)[0]), 1, 0.05);
}

TEST(GaussianProcess, VarianceCoversNewValuesAndGrowsAwayFromTheData) {
  RandomStream noise("noise", {});
  const auto observe = [&](const Vector& x) { return 50 * (waves(x)[0] + 0.05 * noise.normal()); };
  const Vectors points = design(200, 2);
  Vectors values;
  for (const Vector& x : points) values.push_back({observe(x)});
  const GaussianProcess process(points, values);
  double squares = 0;
  for (const Vector& x : design(1000, 2, 1))
    squares += std::pow(observe(x) - predict(process, x)[0], 2) / variances(process, x)[0];
  EXPECT_NEAR(squares / 1000, 1, 0.3);
  EXPECT_GT(variances(process, Vector{2, 2})[0], 100 * variances(process, Vector{0.5, 0.5})[0]);
}

TEST(GaussianProcess, GivesTheSameBitsOnEverySimdTarget) {
  const Vectors points = design(70, 2);
  std::set<Vectors> results;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const GaussianProcess process(points, values_at(points, steep));
    const Vector x{0.3, 0.4};
    Vector gradient(2);
    process.add_gradient(x, Vector{1, 2, 1e-200}, gradient);
    results.insert({predict(process, x), gradient, variances(process, x), process.leave_one_out()[2]});
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_EQ(results.size(), 1);
}

}  // namespace
}  // namespace shoal::surrogate
