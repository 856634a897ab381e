#include "explore/propagation.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/random.hpp"
#include "explore/formula_solver.hpp"

namespace shoal::explore {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
const Sizes four_levels{0, 1, 2, 3};

/// A sum of two exponential numbers, short of its limit by a share that quarters with each level.
double scale_on(std::size_t level) {
  return 1 - std::pow(0.25, level + 1);
}

double gamma_formula(const Question& question, std::size_t level) {
  return -std::log(question.unit[0] * question.unit[1]) * scale_on(level);
}

double gamma_above(double value) {
  if (std::isinf(value)) return value > 0 ? 0 : 1;
  return (1 + value / scale_on(3)) * std::exp(-value / scale_on(3));
}

void expect_honest_intervals(PropagationPlan plan) {
  std::map<std::string, int> covered;
  for (plan.seed = 0; plan.seed < 200; ++plan.seed) {
    FormulaSolver solver(2, gamma_formula);
    const Propagation result = propagate(solver, plan);
    const OutputSample sample = result.sample(0);
    covered["mean"] += covers(sample.mean(), 2 * scale_on(3));
    covered["sd"] += covers(sample.sd(), std::sqrt(2) * scale_on(3));
    covered["common event"] += covers(sample.exceedance(2), gamma_above(2));
    covered["rare event"] += covers(sample.exceedance(8), gamma_above(8));
    const std::vector<Estimate> quantiles = sample.quantiles({0.5, 0.975});
    covered["median"] += gamma_above(quantiles[0].low) >= 0.5 && gamma_above(quantiles[0].high) <= 0.5;
    covered["tail"] += gamma_above(quantiles[1].low) >= 0.025 && gamma_above(quantiles[1].high) <= 0.025;
    ASSERT_LT(sample.exceedance(2).half_width(), 0.25);
    ASSERT_LT(quantiles[0].half_width(), 1);
  }
  for (const auto& [statistic, count] : covered) EXPECT_GE(count, 180) << statistic;
}

TEST(Propagation, MonteCarloIntervalsCover) {
  expect_honest_intervals({.sampling = Sampling::random, .levels = {3}, .samples = 512});
}

TEST(Propagation, QuasiMonteCarloIntervalsCoverEvenWhenTheyDecideTheEnd) {
  expect_honest_intervals({.levels = {3}, .samples = 256, .tolerances = {0.02}});
}

TEST(Propagation, MultilevelIntervalsCover) {
  expect_honest_intervals(
      {.sampling = Sampling::multilevel, .levels = four_levels, .samples = 32, .tolerances = {0.08}});
}

TEST(Propagation, QuasiMonteCarloIsFarMoreAccurateForASmoothModel) {
  FormulaSolver solver(3, Ishigami{});
  const double quasi = propagate(solver, {.samples = 16384}).sample(0).mean().half_width();
  EXPECT_LT(3 * quasi, normal_factor * std::sqrt(Ishigami::variance / 16384));
}

/// u' = -k u from u = 1 to time 1, by 2^(level + 1) of Euler's steps, with k uniform between 0 and 2.
double euler_decay(const Question& question, std::size_t level) {
  const double steps = std::exp2(level + 1);
  return std::pow(1 - 2 * question.unit[0] / steps, steps);
}

TEST(Multilevel, MeetsItsToleranceOnAnExactAnswerAndReportsTheBias) {
  constexpr double tolerance = 0.006;
  const double finest = 8.0 / 17 * (1 - std::pow(0.875, 17));
  const double bias = (1 - std::exp(-2)) / 2 - finest;
  int within = 0;
  double squares = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    FormulaSolver solver(1, euler_decay);
    const PropagationPlan plan{Sampling::multilevel, four_levels, 32, {tolerance}, {}, 1'000'000, seed};
    const Propagation result = propagate(solver, plan);
    const Estimate mean = result.sample(0).mean();
    ASSERT_TRUE(result.meets_tolerances && mean.half_width() <= tolerance);
    within += std::abs(mean.value - finest) <= tolerance ? 1 : 0;
    squares += std::pow(mean.value - finest, 2);
    ASSERT_NEAR(std::log(remaining_bias(result.outputs[0]).value() / bias), 0, std::log(3));
    ASSERT_GT(saving(result, plan.tolerances, result.costs), 8);
  }
  RecordProperty("within", within);
  EXPECT_GE(within, 184);
  EXPECT_NEAR(std::sqrt(squares / 200), tolerance / 2, tolerance / 8);  // Nor does it waste solves.
}

TEST(Multilevel, OtherCostsAskTheSameQuestionsMoreOrLessFar) {
  std::map<std::uint64_t, Vector> point_of_seed;
  std::array<std::set<std::pair<std::uint64_t, std::size_t>>, 2> asked;
  for (std::size_t run = 0; run < 2; ++run) {
    FormulaSolver solver(2, [&](const Question& question, std::size_t level) {
      EXPECT_EQ(point_of_seed.emplace(question.seed, question.unit).first->second, question.unit);
      if (level == 1) asked[run].emplace(question.seed, level);
      return gamma_formula(question, level);
    });
    propagate(solver, {Sampling::multilevel, {0, 1}, 32, {0.05}, {1, run == 0 ? 30.0 : 2.0}});
  }
  EXPECT_GT(asked[1].size(), asked[0].size());
  EXPECT_TRUE(std::ranges::includes(asked[1], asked[0]));
}

TEST(Propagation, NeverPassesMaxSolves) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const auto sampling = *rc::gen::element(Sampling::quasi_random, Sampling::random, Sampling::multilevel);
    const auto most = *rc::gen::inRange<std::size_t>(224, 3000);
    FormulaSolver solver(2, gamma_formula);
    const Sizes levels = sampling == Sampling::multilevel ? four_levels : Sizes{0};
    RC_ASSERT_FALSE(propagate(solver, {sampling, levels, 32, {1e-300}, {}, most, seed}).meets_tolerances);
    RC_ASSERT(solver.solves <= most && 2 * solver.solves > most);
  }));
}

TEST(OutputSample, ProbabilitiesAndQuantilesHoldWhereverTheFailuresLie) {
  FormulaSolver solver(
      1, [](const Question& q, std::size_t) { return q.unit[0] > 0.9 ? not_a_number : q.unit[0]; });
  const Propagation result = propagate(solver, {.samples = 1024});
  const std::vector<Estimate> quantiles = result.sample(0).quantiles({0.5, 0.95});
  EXPECT_TRUE(covers(result.sample(0).exceedance(0.8), 0.2));
  EXPECT_TRUE(covers(quantiles[0], 0.5));
  EXPECT_EQ(quantiles[1].high, infinity);
  EXPECT_TRUE(covers(result.sample(0, false).exceedance(0.8), 1.0 / 9));
  EXPECT_LT(result.sample(0, false).exceedance(0.8).high, 0.13);
}

TEST(OutputSample, QuantilesOfAMultilevelSumNeverFall) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    FormulaSolver solver(
        1, [](const Question& q, std::size_t level) { return std::sin(q.unit[0] * 9 * (level + 1.0)); });
    const Propagation result = propagate(solver, {Sampling::multilevel, {0, 1, 2}, 16, {}, {}, 1000, seed});
    const std::vector<Estimate> quantiles = result.sample(0).quantiles({0.1, 0.3, 0.5, 0.7, 0.9});
    RC_ASSERT(std::ranges::is_sorted(quantiles, {}, &Estimate::value));
    for (const Estimate& quantile : quantiles) RC_ASSERT(covers(quantile, quantile.value));
  }));
}

TEST(OutputSample, AMeanThatDoesNotExistIsFlagged) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    FormulaSolver cauchy(1, [](const Question& q, std::size_t) { return 1 / q.unit[0]; });
    FormulaSolver gamma(2, gamma_formula);
    EXPECT_TRUE(propagate(cauchy, {.samples = 1024, .seed = seed}).sample(0).rests_on_few());
    EXPECT_FALSE(propagate(gamma, {.samples = 1024, .seed = seed}).sample(0).rests_on_few());
  }
}

}  // namespace
}  // namespace shoal::explore
