#include "infer/runs.hpp"

namespace shoal::infer {
namespace {

enum class Guise { outputs, surrogate, log_likelihood, not_a_number };

/// The posterior of x[0] is normal with mean 0.5, but beyond the cut the coarse model is an unstable solver.
Problem blind_problem(Guise guise, double cut) {
  const double error = guise == Guise::not_a_number ? std::nan("") : 50;
  const auto unstable = [=](const Vector& x) { return Vector{x[0] + (x[0] > cut ? error : 0), x[1]}; };
  Problem problem{
      .prior = Prior(std::vector(2, Distribution::normal(0, 1))),
      .likelihood = {{1, 2}, Covariance::diagonal({1, 1})},
      .levels = {direct_level(2, 2, unstable), direct_level(2, 2, [](const Vector& x) { return x; })}};
  if (guise == Guise::surrogate) problem.levels.insert(problem.levels.begin(), {.source = Surrogate{1, 100}});
  if (guise == Guise::log_likelihood) {
    const Likelihood likelihood = std::exchange(problem.likelihood, {});
    problem.levels = {direct_level(2, 1, [=](const Vector& x) { return Vector{likelihood(unstable(x))}; }),
                      direct_level(2, 1, [=](const Vector& x) { return Vector{likelihood(x)}; })};
  }
  problem.levels[0].subchain = 40;
  return problem;
}

void expect_no_tail_is_lost(std::uint64_t seeds) {
  for (const Guise guise : {Guise::outputs, Guise::surrogate, Guise::log_likelihood, Guise::not_a_number}) {
    for (const double cut : {0.0, 0.9, 1.3}) {
      for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        SCOPED_TRACE(fmt::format("guise {}, cut {}, seed {}", static_cast<int>(guise), cut, seed));
        const Result result = run(blind_problem(guise, cut), {.seed = seed});
        EXPECT_TRUE(result.converged);
        EXPECT_NEAR(result.parameters[0].moments.mean, 0.5, 4 * result.parameters[0].mcse);
        EXPECT_GT(std::ranges::max(join(result.draws[0])), 1.8);
      }
    }
  }
}

TEST(Failures, ACoarseLevelThatIsWildlyWrongInOneTailDoesNotCutItOff) {
  expect_no_tail_is_lost(1);
}

TEST(FailuresLong, ACoarseLevelThatIsWildlyWrongInOneTailNeverCutsItOff) {
  expect_no_tail_is_lost(10);
}

TEST(Failures, SaysWhereACoarseLevelIsBlind) {
  EXPECT_THAT(run(blind_problem(Guise::log_likelihood, 0.9), {}).notes,
              Contains(HasSubstr("Level 0 rules out points")));
}

TEST(Failures, ABudgetTooSmallForThePilotStillGivesDraws) {
  const Result result = run(blind_problem(Guise::outputs, 0.9), {.max_solves = 154});
  EXPECT_FALSE(result.converged);
  EXPECT_LE(result.levels[1].tally.evaluations, 154);
  EXPECT_GT(std::ranges::max(join(result.draws[0])), 0.9);
}

TEST(Failures, AGradientThatFailsOnlySlowsTheChains) {
  struct Unreliable final : Model {
    std::string name() const override { return "unreliable"; }
    Sizes input_sizes(const Json& /*config*/) const override { return {1}; }
    Sizes output_sizes(const Json& /*config*/) const override { return {1}; }
    Vectors evaluate(const Vectors& /*inputs*/, const Json& /*config*/) const override { return {{0}}; }
    bool supports(Operation /*operation*/) const override { return true; }
    Vector differentiate(Operation /*operation*/, const Derivative& /*derivative*/, const Vectors& inputs,
                         const Json& /*config*/) const override {
      if (inputs[0][0] > 0.5) throw Error("the adjoint is singular");
      return {0};
    }
  };
  const Problem problem{.prior = Prior({Distribution::normal(0, 1)}),
                        .levels = {{Direct{std::make_shared<Unreliable>()}}}};
  const Result result = run(problem, {.draws = 5000, .proposal = Kernel::mala});
  expect_truth(result, {{0}, {1}});
  EXPECT_THAT(result.notes, Contains(HasSubstr("gradients failed on level 0")));
}

TEST(Failures, AModelWithoutGradientsIsRefusedBeforeItsFirstSolve) {
  ModelThreads threads({std::make_shared<FunctionModel>("plain", 1, 1,
                                                        [](const Vector& x) {
                                                          ADD_FAILURE() << "solved";
                                                          return x;
                                                        })},
                       1);
  const Problem problem{.prior = Prior({Distribution::normal(0, 1)}),
                        .levels = {{Solved{&threads, "plain"}}}};
  EXPECT_THAT([&] { run(problem, {.proposal = Kernel::nuts}); }, refuses_with("needs gradients"));
}

TEST(Failures, SaysWhenTrajectoriesDiverge) {
  const auto cliff = [](const Vector& x) { return Vector{x[0] > 1 ? -1e8 * std::pow(x[0] - 1, 2) : 0}; };
  EXPECT_THAT(run(flat_problem({cliff}), {.draws = 1000, .proposal = Kernel::nuts}).notes,
              Contains(::testing::ContainsRegex("Not converged: .* trajectories diverged")));
}

TEST(Failures, ACoarseLevelThatFailsLeavesTheAnswerWhole) {
  for (const Remedy remedy : {Remedy::none, Remedy::automatic}) {
    const SamplerOptions options{.draws = 5000, .correction = remedy};
    expect_truth(run(flat_problem({undefined_above_half, flat}), options), {{0}, {1}});
    expect_truth(run(flat_problem({flat, fails_above_half, flat}), options), {{0}, {1}});
  }
}

TEST(Failures, SaysWhenNoDrawFitsTheData) {
  const Problem problem{.prior = Prior({Distribution::uniform(0, 1)}),
                        .likelihood = {{5}, Covariance::diagonal({1e-4})},
                        .levels = {direct_level(1, 1, [](const Vector& x) { return x; })}};
  EXPECT_THAT(run(problem, {}).notes, Contains(HasSubstr("the best is 400 noise sd off")));
}

TEST(Failures, NoPosteriorRestsOnFineSolvesThatAreNotFinite) {
  const Result result = run(flat_problem({flat, undefined_above_half}), {.draws = 5000});
  EXPECT_FALSE(result.converged);
  EXPECT_THAT(result.notes, Contains(HasSubstr("cuts the posterior")));
  EXPECT_LE(std::ranges::max(join(result.draws[0])), 0.5);
}

TEST(Failures, AFineErrorStopsTheStudyUnlessItMeansZeroLikelihood) {
  const Problem problem = flat_problem({flat, fails_above_half});
  EXPECT_THAT([&] { run(problem, {}); }, ThrowsMessage<Error>(HasSubstr("the mesh is tangled")));
  expect_truth(run(problem, {.draws = 10'000, .failure_is_rejection = true}), {{-0.509160}, {0.697263}});
}

TEST(Failures, SaysWhyItFindsNoStart) {
  const Problem problem = flat_problem({[](const Vector&) -> Vector { throw Error("no licence"); }});
  EXPECT_THAT([&] { run(problem, {}); }, ThrowsMessage<Error>(HasSubstr("no licence")));
}

TEST(Failures, StopsAndSaysSoWhenAChainIsStuck) {
  const auto narrow_at = [](double centre) {
    return [=](const Vector& x) { return Vector{-1e4 * std::pow(x[0] - centre, 2)}; };
  };
  const Result result = run(flat_problem({narrow_at(0), narrow_at(2)}), {.correction = Remedy::none});
  EXPECT_FALSE(result.converged);
  EXPECT_THAT(result.notes, Contains(HasSubstr("stuck")));
  EXPECT_LT(result.draws_per_chain(), 5000);
}

}  // namespace
}  // namespace shoal::infer
