#include <numbers>

#include "infer/modes.hpp"
#include "infer/runs.hpp"

namespace shoal::infer {
namespace {

using ::testing::AllOf;

/// The model gives x squared and y, so x is near plus or minus the root of 2, and its prior weighs the two.
Problem square_problem(const Vector& biases, double sd) {
  Problem problem{.prior = Prior({Distribution::normal(0.2, 1), Distribution::normal(0, 1)}),
                  .likelihood = {{2, 0.3}, Covariance::diagonal({sd * sd, 4 * sd * sd})}};
  for (const double bias : biases) {
    problem.levels.push_back(direct_level(
        2, 2, [=](const Vector& p) { return Vector{p[0] * p[0] + bias, p[1] + 2 * bias * p[0]}; }));
  }
  return problem;
}

const double share_below_zero = 1 / (1 + std::exp(0.4 * std::numbers::sqrt2));

void expect_share_below_zero(const Result& result, double truth) {
  EXPECT_TRUE(result.converged) << ::testing::PrintToString(result.notes);
  Vectors below = result.draws[0];
  for (Vector& chain : below) std::ranges::transform(chain, chain.begin(), [](double x) { return x < 0; });
  EXPECT_NEAR(moments(join(below)).mean, truth, 4 * standard_error(below));
}

/// The log density of a round normal bump at (`at`, 0, 0, ...).
double bump(const Vector& x, double at, double sd, double mass) {
  const double squares = dot(x, x) - 2 * at * x[0] + at * at;
  return std::log(mass) - 0.5 * squares / (sd * sd) - static_cast<double>(x.size()) * std::log(sd);
}

Level two_bumps(std::size_t size, double left_at, double left_sd, double left_mass) {
  return direct_level(size, 1, [=](const Vector& x) {
    return Vector{log_sum({bump(x, left_at, left_sd, left_mass), bump(x, 3, 0.05, 1 - left_mass)})};
  });
}

Prior box(std::size_t size) {
  return Prior(std::vector(size, Distribution::uniform(-6, 6)));
}

void expect_both_roots(std::uint64_t seed) {
  for (const Vector& biases : Vectors{{0}, {0.03, 0}, {0.1, 0.03, 0}}) {
    SCOPED_TRACE(fmt::format("seed {}, {} levels", seed, biases.size()));
    Problem problem = square_problem(biases, 0.005);
    const auto evaluator = put_on_threads(problem, 1);
    const Result result = run(problem, {.seed = seed});
    expect_share_below_zero(result, share_below_zero);
    EXPECT_THAT(result.notes, Contains(HasSubstr("2 separate modes")));
    EXPECT_LT(result.levels.back().tally.used(), biases.size() == 1 ? 9000 : 1500);
  }
  Problem problem = square_problem({0, 0}, 0.005);
  problem.levels[0] = {.source = Surrogate{.of = 1, .points = 60}, .subchain = 30};
  expect_share_below_zero(run(problem, {.seed = seed}), share_below_zero);
}

TEST(Modes, TheDefaultWeighsBothRootsOfASquareOnAnyLevels) {
  expect_both_roots(1);
}

TEST(ModesLong, TheDefaultWeighsBothRootsOfASquareWithEverySeed) {
  for (std::uint64_t seed = 2; seed < 10; ++seed) expect_both_roots(seed);
}

TEST(Modes, ModesOfUnequalWidthKeepTheirWeightsUnderWalksAndUnderNuts) {
  for (const std::size_t size : {2, 12}) {
    const Problem problem{.prior = box(size), .levels = {two_bumps(size, -3, 0.1, 0.25)}};
    const Result result = run(problem, {.draws = size == 2 ? 10'000 : 1000});
    EXPECT_EQ(result.proposal, size == 2 ? "auto" : "nuts");
    expect_share_below_zero(result, 0.25);
    const Moments other = result.parameters[1].moments;
    EXPECT_NEAR(other.sd, std::sqrt(0.25 * 0.01 + 0.75 * 0.0025), 0.005);
  }
}

TEST(Modes, TheFinestLevelSetsTheWeightOfAModeThatLevelZeroBelittles) {
  Problem problem{.prior = box(2), .levels = {two_bumps(2, -3, 0.05, 1e-6), two_bumps(2, -3, 0.05, 0.4)}};
  problem.levels[0].subchain = 20;
  expect_share_below_zero(run(problem, {.correction = Remedy::none}), 0.4);
}

TEST(Modes, AModeThatTheFinestLevelLacksIsLeftOut) {
  Problem problem{.prior = box(2), .levels = {two_bumps(2, -3, 0.05, 0.5), two_bumps(2, -3, 0.05, 1e-12)}};
  problem.levels[0].subchain = 20;
  const Result result = run(problem, {});
  EXPECT_NEAR(result.parameters[0].moments.mean, 3, 0.01);
  EXPECT_TRUE(result.converged) << ::testing::PrintToString(result.notes);
}

TEST(Modes, AModeThatLevelZeroMisplacesIsNotPassedOverAsConverged) {
  Problem problem{.prior = box(2), .levels = {two_bumps(2, -3.6, 0.05, 1e-3), two_bumps(2, -3, 0.05, 0.4)}};
  problem.levels[0].subchain = 5;
  const Result result = run(problem, {.draws = 2000, .correction = Remedy::none});
  EXPECT_FALSE(result.converged);
  EXPECT_THAT(result.notes, Contains(AllOf(HasSubstr("several modes"), HasSubstr("Try correction"))));
}

TEST(Modes, TooManyModesAreNotConverged) {
  const Problem problem{
      .prior = box(1),
      .likelihood = {{0}, Covariance::diagonal({1e-6})},
      .levels = {direct_level(1, 1, [](const Vector& x) { return Vector{std::sin(20 * x[0])}; })}};
  const Result result = run(problem, {.draws = 1000});
  EXPECT_FALSE(result.converged);
  EXPECT_THAT(result.notes, Contains(AllOf(HasSubstr("several modes"), HasSubstr("Narrow the prior"))));
}

TEST(Modes, ASearchThatMaxSolvesCutsShortIsNotConverged) {
  Problem problem = square_problem({0}, 0.005);
  const auto evaluator = put_on_threads(problem, 1);
  const Result result = run(problem, {.max_solves = 1500});
  EXPECT_FALSE(result.converged);
  EXPECT_LE(result.levels[0].tally.used(), 1500);
  EXPECT_THAT(result.notes, Contains(HasSubstr("cut short the search")));
}

TEST(Modes, ChainsInDifferentPlacesAreToldOfSeveralModes) {
  Problem problem = square_problem({0}, 0.005);
  const auto evaluator = put_on_threads(problem, 1);
  const Result result = run(problem, {.chains = 12, .draws = 200, .proposal = Kernel::random_walk});
  EXPECT_THAT(result.notes, Contains(AllOf(HasSubstr("several modes"), HasSubstr("proposal = \"auto\""))));
}

TEST(Modes, DrawsDependNeitherOnTheWorkersNorOnHowManyAreAskedFor) {
  for (const Vector& biases : Vectors{{0}, {0.03, 0}}) {
    const auto first_draws = [&](std::size_t threads, std::size_t draws) {
      Problem problem = square_problem(biases, 0.05);
      const auto evaluator = put_on_threads(problem, threads);
      Vectors chains = run(problem, {.draws = draws}).draws[0];
      for (Vector& chain : chains) chain.resize(30);
      return chains;
    };
    EXPECT_EQ(first_draws(1, 30), first_draws(7, 50));
  }
}

TEST(Modes, AStepThatHopsBetweenModesHaveBentDoesNotHideThem) {
  for (const std::uint64_t seed : {53, 159})
    expect_share_below_zero(run(square_problem({0}, 0.005), {.seed = seed}), share_below_zero);
}

}  // namespace
}  // namespace shoal::infer
