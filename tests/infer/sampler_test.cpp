#include "infer/sampler.hpp"

#include <numbers>
#include <numeric>

#include "core/model_threads.hpp"
#include "infer/known_problems.hpp"
#include "support/fixtures.hpp"

namespace shoal::infer {
namespace {

using namespace shoal::testing;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Result run(const Problem& problem, const SamplerOptions& options) {
  Observer nobody;
  return sample(problem, options, nobody);
}

/// Both moments must lie within four standard errors, each taken from its own series.
void expect_truth(const Result& result, const Truth& truth) {
  EXPECT_TRUE(result.converged);
  for (std::size_t i = 0; i < truth.means.size(); ++i) {
    EXPECT_NEAR(result.parameters[i].moments.mean, truth.means[i], 4 * result.parameters[i].mcse) << i;
    Vectors squares = result.draws[i];
    for (Vector& chain : squares) {
      for (double& x : chain) x = std::pow(x - truth.means[i], 2);
    }
    const Diagnostics variance = diagnose(squares);
    EXPECT_NEAR(variance.moments.mean, std::pow(truth.sds[i], 2), 4 * variance.mcse) << i;
  }
}

/// One parameter with a standard normal prior, which a model that returns log-likelihoods leaves as it is.
Problem flat_problem(const std::vector<FunctionModel::Function>& log_likelihoods) {
  Problem problem{.prior = Prior({Distribution::normal(0, 1)})};
  for (const auto& function : log_likelihoods) {
    problem.levels.push_back(direct_level(1, 1, function));
    problem.levels.back().subchain = 3;
  }
  return problem;
}

Vector flat(const Vector& /*x*/) {
  return {0};
}

Vector undefined_above_half(const Vector& x) {
  return {x[0] > 0.5 ? std::nan("") : 0};
}

Vector fails_above_half(const Vector& x) {
  if (x[0] > 0.5) throw Error("the mesh is tangled");
  return {0};
}

/// Moves every level from inside the sampler onto threads, as if it were costly.
std::unique_ptr<ModelThreads> put_on_threads(Problem& problem, std::size_t threads) {
  std::vector<std::shared_ptr<const Model>> models;
  models.reserve(problem.levels.size());
  for (const Level& level : problem.levels) {
    models.push_back(std::make_shared<FunctionModel>(
        std::to_string(models.size()), problem.prior.size(), problem.likelihood.outputs(),
        [model = std::get<Direct>(level.source).model](const Vector& x) {
          return model->evaluate({x}, {})[0];
        }));
  }
  auto evaluator = std::make_unique<ModelThreads>(models, threads);
  for (std::size_t i = 0; i < models.size(); ++i)
    problem.levels[i].source = Solved{evaluator.get(), std::to_string(i)};
  return evaluator;
}

TEST(Sampler, FindsTheLinearPosteriorWithOneTwoAndThreeLevels) {
  for (Problem problem = linear_problem(); !problem.levels.empty();
       problem.levels.erase(problem.levels.begin())) {
    for (const std::size_t subchain : {1, 3}) {
      for (const bool learn : {false, true}) {
        SCOPED_TRACE(
            fmt::format("{} levels, subchain {}, learned {}", problem.levels.size(), subchain, learn));
        for (Level& level : problem.levels) level.subchain = subchain;
        expect_truth(run(problem, {.draws = 30'000, .learn_correction = learn}), linear_truth);
      }
    }
  }
}

TEST(Sampler, FindsTheRidgeWithNearlyOneEffectiveDrawPerFineSolve) {
  const Result result = run(ridge_problem(), {.draws = 2000});
  expect_truth(result, ridge_truth);
  EXPECT_GT(result.levels[2].tally.acceptance(), 0.9);
  EXPECT_GT(result.parameters[1].mixing.ess_bulk, 0.75 * 8000);
  EXPECT_TRUE(result.levels[1].states.empty());
  EXPECT_THAT(result.notes, Contains(HasSubstr("Level 1 was skipped")));
}

TEST(Sampler, FindsTheRidgeOnEveryLevelWithoutCorrection) {
  Problem problem = ridge_problem();
  problem.levels[0].subchain = 30;
  const Result result = run(problem, {.draws = 20'000, .learn_correction = false});
  expect_truth(result, ridge_truth);
  for (const LevelResult& level : result.levels) EXPECT_GT(level.tally.moves, 0);
}

TEST(Sampler, FindsARidgeWhoseRipplesCannotBeLearned) {
  expect_truth(run(ridge_problem(0.4), {.draws = 3000}), {{1.549, 5.910}, {20.303, 51.796}});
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
  EXPECT_GT(result.levels[2].tally.moves, 0.9 * static_cast<double>(result.levels[2].tally.evaluations - 64));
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
    expect_truth(run(problem, {.seed = seed, .max_solves = 100'000}), {{1, 2, 3}, {1e-4, 1, 100}});
  }
}

TEST(Sampler, TunesItselfInThirtyCorrelatedDimensions) {
  // The data fix the differences between neighbours, so the parameters form a random walk.
  const auto differences = [](Vector x) {
    std::adjacent_difference(x.begin(), x.end(), x.begin());
    return x;
  };
  const Problem problem{.prior = Prior(std::vector(30, Distribution::uniform(-100, 100))),
                        .likelihood = {Vector(30), Covariance::diagonal(Vector(30, 1))},
                        .levels = {direct_level(30, 30, differences)}};
  const Result result = run(problem, {});
  EXPECT_TRUE(result.converged);
  EXPECT_NEAR(result.parameters[29].moments.sd, std::sqrt(30), 0.6);
}

TEST(Sampler, WeighsFarModesRightly) {
  Problem problem{.prior = Prior({Distribution::uniform(-10, 10)}),
                  .levels = {direct_level(1, 1, [](const Vector& x) {
                    return Vector{std::log(std::exp(-2 * std::pow(x[0] + 6, 2)) +
                                           3 * std::exp(-2 * std::pow(x[0] - 6, 2)))};
                  })}};
  expect_truth(run(problem, {.draws = 50'000}), {{3}, {std::sqrt(27.25)}});
}

TEST(Sampler, ACorrectionThatCannotBeLearnedDoesNotTrapTheChainsOnPartOfARing) {
  const auto ring = [](double x, double y) { return -std::pow(std::hypot(x, y) - 2.6, 2) / 0.033; };
  const Problem problem{
      .prior = Prior(std::vector(2, Distribution::uniform(-5, 5))),
      .levels = {
          direct_level(2, 1, [&](const Vector& p) { return Vector{ring(p[0] - 0.3, p[1] + 0.2) / 2}; }),
          direct_level(2, 1, [&](const Vector& p) { return Vector{ring(p[0], p[1])}; })}};
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    expect_truth(run(problem, {.seed = seed}), {{0, 0}, Vector(2, std::sqrt(3.40475))});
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

TEST(Sampler, ACoarseLevelThatFailsLeavesTheAnswerWhole) {
  for (const bool learn : {false, true}) {
    const SamplerOptions options{.draws = 20'000, .learn_correction = learn};
    expect_truth(run(flat_problem({undefined_above_half, flat}), options), {{0}, {1}});
    expect_truth(run(flat_problem({flat, fails_above_half, flat}), options), {{0}, {1}});
  }
}

TEST(Sampler, ACoarseLevelThatIsWildlyWrongInOneTailSeldomCutsItOff) {
  const auto unstable = [](const Vector& x) { return Vector{x[0] + (x[0] > 1 ? 50 : 0), x[1]}; };
  const Problem problem{
      .prior = Prior(std::vector(2, Distribution::normal(0, 1))),
      .likelihood = {{1, 2}, Covariance::diagonal({1, 1})},
      .levels = {direct_level(2, 2, unstable), direct_level(2, 2, [](const Vector& x) { return x; })}};
  int right = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Diagnostics found = run(problem, {.seed = seed}).parameters[0];
    right += std::abs(found.moments.mean - 0.5) < 4 * found.mcse;
  }
  EXPECT_GE(right, 18);  // Trusting the coarse level gets every seed wrong.
}

TEST(Sampler, SaysWhenNoDrawFitsTheData) {
  const Problem problem{.prior = Prior({Distribution::uniform(0, 1)}),
                        .likelihood = {{5}, Covariance::diagonal({1e-4})},
                        .levels = {direct_level(1, 1, [](const Vector& x) { return x; })}};
  EXPECT_THAT(run(problem, {}).notes, Contains(HasSubstr("the best is 400 noise sd off")));
}

TEST(Sampler, ANoisyLikelihoodStaysExact) {
  RandomStream noise("noise", {});
  const auto unbiased = [&](const Vector& x) {
    return Vector{std::abs(x[0]) * (0.5 * noise.normal() - 0.125 * std::abs(x[0]))};
  };
  expect_truth(run(flat_problem({flat, unbiased}), {.draws = 30'000, .learn_correction = false}), {{0}, {1}});
}

TEST(Sampler, NoPosteriorRestsOnFineSolvesThatAreNotFinite) {
  const Result result = run(flat_problem({flat, undefined_above_half}), {.draws = 5000});
  EXPECT_FALSE(result.converged);
  EXPECT_THAT(result.notes, Contains(HasSubstr("cuts the posterior")));
  EXPECT_LE(std::ranges::max(join(result.draws[0])), 0.5);
}

TEST(Sampler, AFineErrorStopsTheStudyUnlessItMeansZeroLikelihood) {
  const Problem problem = flat_problem({flat, fails_above_half});
  EXPECT_THAT([&] { run(problem, {}); }, ThrowsMessage<Error>(HasSubstr("the mesh is tangled")));
  expect_truth(run(problem, {.draws = 10'000, .failure_is_rejection = true}), {{-0.509160}, {0.697263}});
}

TEST(Sampler, SaysWhyItFindsNoStart) {
  const Problem problem = flat_problem({[](const Vector&) -> Vector { throw Error("no licence"); }});
  EXPECT_THAT([&] { run(problem, {}); }, ThrowsMessage<Error>(HasSubstr("no licence")));
}

TEST(Sampler, StopsAndSaysSoWhenAChainIsStuck) {
  const auto narrow_at = [](double centre) {
    return [=](const Vector& x) { return Vector{-1e4 * std::pow(x[0] - centre, 2)}; };
  };
  const Result result = run(flat_problem({narrow_at(0), narrow_at(2)}), {.learn_correction = false});
  EXPECT_FALSE(result.converged);
  EXPECT_THAT(result.notes, Contains(HasSubstr("stuck")));
  EXPECT_LT(result.draws_per_chain(), 5000);
}

TEST(Sampler, StaysWithinMaxSolves) {
  const Result result = run(ridge_problem(), {.max_solves = 154});
  EXPECT_FALSE(result.converged);
  EXPECT_THAT(result.levels[2].tally.evaluations, ::testing::AllOf(::testing::Gt(150), ::testing::Le(154)));
  EXPECT_THAT([] { run(ridge_problem(), {.max_solves = 50}); }, refuses_with("leaves no room for draws"));
}

TEST(SamplerLong, TheReportedErrorIsHonestOverManySeeds) {
  Vector scores;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Result result = run(ridge_problem(), {.seed = seed});
    ASSERT_TRUE(result.converged) << seed;
    scores.push_back((result.parameters[1].moments.mean - ridge_truth.means[1]) / result.parameters[1].mcse);
  }
  EXPECT_NEAR(moments(scores).mean, 0, 4 / std::sqrt(200));
  EXPECT_NEAR(moments(scores).sd, 1, 0.2);
}

}  // namespace
}  // namespace shoal::infer
