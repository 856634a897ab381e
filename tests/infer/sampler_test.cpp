#include <numbers>
#include <numeric>

#include "infer/runs.hpp"

namespace shoal::infer {
namespace {

TEST(Sampler, FindsTheLinearPosteriorWithOneTwoAndThreeLevels) {
  for (Problem problem = linear_problem(); !problem.levels.empty();
       problem.levels.erase(problem.levels.begin())) {
    for (const std::size_t subchain : {1, 3}) {
      for (const Remedy remedy : {Remedy::none, Remedy::automatic}) {
        SCOPED_TRACE(fmt::format("{} levels, subchain {}, correction {}", problem.levels.size(), subchain,
                                 static_cast<int>(remedy)));
        for (Level& level : problem.levels) level.subchain = subchain;
        expect_truth(run(problem, {.draws = 5000, .correction = remedy}), linear_truth);
      }
    }
  }
}

TEST(Sampler, FindsTheRidgeWithNearlyOneEffectiveDrawPerFineSolve) {
  const Result result = run(ridge_problem(), {.draws = 500});
  expect_truth(result, ridge_truth);
  EXPECT_GT(result.levels[2].tally.acceptance(), 0.9);
  EXPECT_GT(result.parameters[1].mixing.ess_bulk, 0.75 * 2000);
  EXPECT_TRUE(result.levels[1].states.empty());
  EXPECT_THAT(result.notes, Contains(HasSubstr("Level 1 was skipped")));
}

TEST(Sampler, FindsTheRidgeOnEveryLevelWithoutCorrection) {
  Problem problem = ridge_problem();
  problem.levels[0].subchain = 10;
  const Result result = run(problem, {.correction = Remedy::none});
  expect_truth(result, ridge_truth);
  for (const LevelResult& level : result.levels) EXPECT_GT(level.tally.moves, 0);
}

TEST(Sampler, FindsARidgeWhoseRipplesCannotBeLearned) {
  expect_truth(run(ridge_problem(0.4), {}), {{1.549, 5.910}, {20.303, 51.796}});
}

TEST(Sampler, FindsTheRidgeThroughASurrogateAndCountsItsTraining) {
  Problem problem = ridge_problem();
  problem.levels[0] = {.source = Surrogate{.of = 1, .points = 100}};
  const Result result = run(problem, {});
  expect_truth(result, ridge_truth);
  EXPECT_EQ(result.levels[1].tally.evaluations, 100 + 40);
  EXPECT_LT(result.levels[2].tally.evaluations, 1000);
}

TEST(Sampler, KeepsAMiddleLevelThatKnowsWhatLevelZeroCannotLearn) {
  Problem problem = ridge_problem(0.4);
  problem.levels[1] = direct_level(2, 4, [](const Vector& x) { return ridge_outputs(x, 2, 0.39); });
  const Result result = run(problem, {.draws = 300});
  EXPECT_GT(result.levels[1].tally.moves, 0);
  EXPECT_GT(result.levels[2].tally.moves, 0.9 * static_cast<double>(result.levels[2].tally.evaluations - 70));
}

TEST(Sampler, DrawsAreTheSameOnOneWorkerOrManyAndDifferBySeed) {
  const auto draws = [](std::size_t threads, std::uint64_t seed) {
    Problem problem = ridge_problem();
    const auto evaluator = put_on_threads(problem, threads);
    return run(problem, {.seed = seed, .draws = 50}).draws;
  };
  EXPECT_EQ(draws(1, 0), draws(7, 0));
  EXPECT_NE(draws(1, 0), draws(1, 1));
}

TEST(Sampler, MoreDrawsExtendTheSameChains) {
  Vectors longer = run(ridge_problem(), {.draws = 90}).draws[0];
  for (Vector& chain : longer) chain.resize(35);
  EXPECT_EQ(run(ridge_problem(), {.draws = 35}).draws[0], longer);
}

TEST(Sampler, TunesItselfToScalesThatDifferByAMillion) {
  Problem problem{.prior = Prior(std::vector(3, Distribution::uniform(-1e3, 1e3))),
                  .likelihood = {{1, 2, 3}, Covariance::diagonal({1e-8, 1, 1e4})},
                  .levels = {direct_level(3, 3, [](const Vector& x) { return x; })}};
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Kernel kernel = std::array{Kernel::automatic, Kernel::random_walk, Kernel::de_mcz, Kernel::mala,
                                     Kernel::nuts}[seed % 5];
    SCOPED_TRACE(name_of(kernel));
    expect_truth(run(problem, {.seed = seed, .max_solves = 1'000'000, .proposal = kernel}),
                 {{1, 2, 3}, {1e-4, 1, 100}});
  }
}

TEST(SamplerLong, TunesItselfInThirtyCorrelatedDimensions) {
  // The data fix the differences between neighbours, so the parameters form a random walk.
  const auto differences = [](Vector x) {
    std::adjacent_difference(x.begin(), x.end(), x.begin());
    return x;
  };
  const Problem problem{.prior = Prior(std::vector(30, Distribution::uniform(-100, 100))),
                        .likelihood = {Vector(30), Covariance::diagonal(Vector(30, 1))},
                        .levels = {direct_level(30, 30, differences)}};
  for (const Kernel kernel : {Kernel::random_walk, Kernel::nuts}) {
    const Result result = run(problem, {.proposal = kernel});
    EXPECT_TRUE(result.converged) << name_of(kernel);
    EXPECT_NEAR(result.parameters[29].moments.sd, std::sqrt(30), 0.6);
  }
}

TEST(Sampler, WeighsFarModesRightly) {
  Problem problem{.prior = Prior({Distribution::uniform(-10, 10)}),
                  .levels = {direct_level(1, 1, [](const Vector& x) {
                    return Vector{std::log(std::exp(-2 * std::pow(x[0] + 6, 2)) +
                                           3 * std::exp(-2 * std::pow(x[0] - 6, 2)))};
                  })}};
  expect_truth(run(problem, {.draws = 50'000}), {{3}, {std::sqrt(27.25)}});
}

TEST(SamplerLong, ACorrectionThatCannotBeLearnedDoesNotTrapTheChainsOnPartOfARing) {
  Problem problem = analytic_problem(donut, 5);
  problem.levels.erase(problem.levels.begin() + 1);
  problem.levels[0].subchain = 50;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    expect_truth(run(problem, {.seed = seed}), donut_truth);
  }
}

TEST(Sampler, NeverSolvesOutsideThePrior) {
  int outside = 0;
  Problem problem{.prior = Prior({Distribution::half_normal(1)}),
                  .levels = {direct_level(1, 1, [&](const Vector& x) {
                    outside += x[0] <= 0;
                    return Vector{0};
                  })}};
  expect_truth(run(problem, {.draws = 10'000}),
               {{std::sqrt(2 / std::numbers::pi)}, {std::sqrt(1 - 2 / std::numbers::pi)}});
  EXPECT_EQ(outside, 0);
}

TEST(Sampler, PassesEveryLevelsDrawsToTheObserverInOrder) {
  struct Collector final : Observer {
    void on_draw(const Draw& draw) override {
      paths[draw.level][draw.chain].push_back(draw.parameters[0]);
      if (draw.level < 2) return;
      const Vector x(draw.parameters.begin(), draw.parameters.end());
      EXPECT_THAT(draw.outputs, ::testing::ElementsAreArray(ridge_outputs(x, 2)));
      EXPECT_NEAR(draw.log_density, ridge_problem().likelihood(ridge_outputs(x, 2)), 1e-9);
    }
    std::vector<Vectors> paths{3, Vectors(4)};
  } collector;
  Problem problem = ridge_problem();
  problem.levels[0].subchain = 3;
  problem.levels[1].subchain = 2;
  EXPECT_EQ(sample(problem, {.draws = 20, .correction = Remedy::none}, collector).draws[0],
            collector.paths[2]);
  EXPECT_THAT(collector.paths[1], ::testing::Each(::testing::SizeIs(40)));
  EXPECT_THAT(collector.paths[0], ::testing::Each(::testing::SizeIs(120)));
}

TEST(Sampler, StaysWithinMaxSolves) {
  const Result result = run(ridge_problem(), {.max_solves = 154});
  EXPECT_FALSE(result.converged);
  EXPECT_THAT(result.levels[2].tally.evaluations, ::testing::AllOf(::testing::Gt(150), ::testing::Le(154)));
  EXPECT_THAT([] { run(ridge_problem(), {.max_solves = 50}); }, refuses_with("leaves no room for draws"));
}

}  // namespace
}  // namespace shoal::infer
