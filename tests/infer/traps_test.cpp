// Each test fails if the mistake in its name is put into the chain or the estimator. The fine density is
// N(0, 1) and the coarse one N(0.7, 1.5 squared). Subchains are short, since long ones hide such mistakes.
#include "infer/ensemble.hpp"
#include "infer/estimator.hpp"
#include "infer/runs.hpp"

namespace shoal::infer {
namespace {

/// Four chains with no warm-up and a fixed step. The prior is so wide that only the models count.
class Traps : public ::testing::Test {
 protected:
  static constexpr double wide = 1e3;
  static constexpr std::size_t chains = 4;

  void run_chains(std::size_t steps, std::size_t subchain, double step_sd,
                  const Ensemble::OnStep& watch = {}) {
    problem.levels = {
        direct_level(1, 1, [](const Vector& x) { return Vector{-0.5 * std::pow((x[0] - 0.7) / 1.5, 2)}; }),
        direct_level(1, 1, fine)};
    solves.emplace(problem, nobody);
    target = {.problem = &problem, .stages = {{.level = 0, .subchain = subchain}, {.level = 1}}};
    Ensemble ensemble(target, {.step = Covariance::diagonal({std::pow(step_sd / wide, 2)})},
                      viable_states(target, Vectors(chains, {0}), {}, *solves), {}, *solves, false);
    estimator.emplace(target, chains);
    Vector square(1);
    ensemble.run(steps, [&](std::size_t chain, const Step& step) {
      estimator->add(chain, step);
      if (watch) watch(chain, step);
      square[0] = std::pow(step.state().x[0], 2);
      if (step.stage == 1) squares.add(chain, square);
    });
  }

  static void expect_near(Estimate estimate, double truth, double largest_error) {
    EXPECT_NEAR(estimate.mean, truth, 4 * estimate.mcse);
    EXPECT_LT(4 * estimate.mcse, largest_error);
  }

  FunctionModel::Function fine = [](const Vector& x) { return Vector{-0.5 * x[0] * x[0]}; };
  Problem problem{.prior = Prior({Distribution::normal(0, wide)})};
  Observer nobody;
  std::optional<Solves> solves;
  Target target;
  std::optional<Estimator> estimator;
  BatchMeans squares{1, chains};
};

TEST_F(Traps, TheCoarseChainDoesNotCarryOnAfterAFineRejection) {
  run_chains(20'000, 3, 1.5);
  expect_near(estimator->plain(0), 0, 0.04);
}

TEST_F(Traps, TheStepDoesNotAdaptInsideASubchain) {
  // However the subchain has fared so far, its next proposal has the same spread.
  std::array<Vector, 2> jumps;
  std::array<std::optional<bool>, chains> last_moved;
  run_chains(5000, 3, 1.5, [&](std::size_t chain, const Step& step) {
    if (step.stage == 0 && last_moved[chain])
      jumps[last_moved[chain].value()].push_back(step.proposal.x[0] - step.from.x[0]);
    last_moved[chain] = step.stage == 0 ? std::optional(step.moved) : std::nullopt;
  });
  for (const Vector& after : jumps) EXPECT_NEAR(moments(after).sd, 1.5, 0.04);
}

TEST_F(Traps, ASubchainDoesNotStopAfterANumberOfAcceptances) {
  run_chains(100'000, 2, 3);
  expect_near(squares.estimate(0), 1, 0.025);
  EXPECT_EQ(solves->progress().levels[0].evaluations, chains * (1 + 100'000 * 2));
}

TEST_F(Traps, StepsThatDidNotMoveAreKeptButNotSolved) {
  std::size_t offers = 0;
  run_chains(40'000, 2, 3, [&](std::size_t /*chain*/, const Step& step) {
    offers += step.stage == 1 && step.proposal.x != step.from.x;
  });
  expect_near(estimator->plain(0), 0, 0.03);
  expect_near(squares.estimate(0), 1, 0.04);
  EXPECT_EQ(solves->progress().levels[1].evaluations, chains + offers);
  EXPECT_LT(offers, 0.7 * chains * 40'000);
}

TEST_F(Traps, ANoisyLikelihoodIsNotSolvedAgainAtTheCurrentState) {
  RandomStream noise("noise", {});
  fine = [&](const Vector& x) { return Vector{-0.5 * x[0] * x[0] + noise.normal()}; };
  run_chains(20'000, 3, 1.5);
  expect_near(squares.estimate(0), 1, 0.08);
}

TEST_F(Traps, TheEstimatorsProposalIsAnyStateOfTheSubchainAndNotTheLast) {
  run_chains(20'000, 5, 1.5);
  expect_near(estimator->multilevel(0), 0, 0.04);
}

TEST_F(Traps, TheEstimatorPairsWithTheProposalAndNotTheAcceptedState) {
  run_chains(10'000, 1, 1.5);
  expect_near(estimator->multilevel(0), 0, 0.08);
}

TEST_F(Traps, TheEstimatorsSubchainsRunOnPastTheirProposal) {
  run_chains(40'000, 3, 1.5);
  expect_near(estimator->multilevel(0), 0, 0.03);
  expect_near(estimator->multilevel(1), -0.5, 0.03);  // The fine model's output.
}

}  // namespace
}  // namespace shoal::infer
