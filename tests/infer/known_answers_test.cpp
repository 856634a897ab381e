#include <numbers>

#include "infer/runs.hpp"

namespace shoal::infer {
namespace {

struct Known {
  std::string name;
  Problem problem;
  Truth truth;
  /// For a long tail, which a run that stops as soon as it has converged may not have seen yet.
  std::optional<std::size_t> draws;
};

std::vector<Known> known_problems() {
  return {{"linear", linear_problem(), linear_truth},
          {"ridge", ridge_problem(), ridge_truth, 7000},
          {"banana", analytic_problem(banana, 30), banana_truth, 7000},
          {"donut", analytic_problem(donut, 5), donut_truth},
          {"mixture", analytic_problem(mixture, 10), mixture_truth}};
}

/// The finest level, after the coarsest `count` - 1, with subchains that are short enough to show faults.
Problem with_levels(Problem problem, std::size_t count, Kernel kernel) {
  problem.levels.erase(problem.levels.begin() + static_cast<std::ptrdiff_t>(count) - 1,
                       problem.levels.end() - 1);
  for (Level& level : problem.levels) level.subchain = 3;
  if (kernel != Kernel::nuts) problem.levels[0].subchain = uses_gradients(kernel) ? 6 : 12;
  return problem;
}

void expect_right_moments(const Known& known, std::size_t levels, Remedy remedy) {
  for (const Kernel kernel : every_kernel) {
    SCOPED_TRACE(fmt::format("{}, {} levels, {}, correction {}", known.name, levels, name_of(kernel),
                             static_cast<int>(remedy)));
    const Problem problem = with_levels(known.problem, levels, kernel);
    SamplerOptions options{
        .draws = known.draws, .max_solves = 2'000'000, .proposal = kernel, .correction = remedy};
    if (options.draws) *options.draws *= kernel == Kernel::nuts ? 1 : levels == 1 ? 12 : levels == 2 ? 3 : 2;
    expect_truth(run(problem, options), known.truth);
  }
}

TEST(KnownAnswers, EveryProposalFindsTheLinearPosteriorWithOneTwoAndThreeLevels) {
  for (const std::size_t levels : {1, 2, 3}) expect_right_moments(known_problems()[0], levels, Remedy::none);
}

TEST(KnownAnswersLong, EveryProposalFindsEveryPosteriorWithOneTwoAndThreeLevels) {
  for (const Known& known : known_problems()) {
    for (const std::size_t levels : {1, 2, 3}) {
      expect_right_moments(known, levels, Remedy::none);
    }
    expect_right_moments(known, 3, Remedy::automatic);
  }
}

TEST(KnownAnswers, AnIntegerGetsItsExactPosteriorWithOrWithoutASurrogate) {
  // n + x is observed as 1.6 with an sd of 1, and x is standard normal, so n is seen with a variance of 2.
  const auto mass_of_normal = [](double n) {
    return std::erf((n - 1.5) / 2 / std::sqrt(2)) - std::erf((n - 2.5) / 2 / std::sqrt(2));
  };
  for (const bool is_uniform : {true, false}) {
    double total = 0, sum = 0, squares = 0;
    for (int n = 1; n <= 6; ++n) {
      const double weight = (is_uniform ? 1 : mass_of_normal(n)) * std::exp(-std::pow(n - 1.6, 2) / 4);
      total += weight;
      sum += weight * n;
      squares += weight * n * n;
    }
    const Truth truth{{sum / total}, {std::sqrt(squares / total - std::pow(sum / total, 2))}};
    const Distribution prior =
        is_uniform ? Distribution::uniform(1, 6) : Distribution::normal(2, 2).bounded(1, 6);
    Problem problem{.prior = Prior({prior.whole(), Distribution::normal(0, 1)}),
                    .likelihood = {{1.6}, Covariance::diagonal({1})},
                    .levels = {direct_level(2, 1, [](const Vector& x) { return Vector{x[0] + x[1]}; })}};
    if (!is_uniform)
      problem.levels.insert(problem.levels.begin(),
                            {.source = Surrogate{.of = 1, .points = 24}, .subchain = 10});
    const Result result = run(problem, {.draws = 2000});
    expect_truth(result, truth);
    EXPECT_THAT(result.draws[0][0], ::testing::Each(::testing::AnyOf(1, 2, 3, 4, 5, 6)));
  }
}

TEST(KnownAnswers, AnIntegerThatTheDataDecideHasConverged) {
  const Problem problem{.prior = Prior({Distribution::lognormal(2, 1).whole()}),
                        .likelihood = {{7}, Covariance::diagonal({0.01})},
                        .levels = {direct_level(1, 1, [](const Vector& x) { return x; })}};
  const Result result = run(problem, {});
  EXPECT_TRUE(result.converged) << ::testing::PrintToString(result.notes);
  EXPECT_EQ(result.parameters[0].moments.mean, 7);
  EXPECT_EQ(result.parameters[0].mixing.r_hat, 1);
}

TEST(KnownAnswers, BothEstimatorsFindTheMeansOfTheOutputs) {
  const Problem problem = with_levels(linear_problem(), 3, Kernel::random_walk);
  const Result result = run(problem, {.draws = 3000, .correction = Remedy::none});
  const Vector truth =
      std::get<Direct>(problem.levels[2].source).model->evaluate({linear_truth.means}, {})[0];
  for (std::size_t i = 0; i < truth.size(); ++i) {
    for (const Estimate estimate : {result.output_means[i].plain, result.output_means[i].multilevel}) {
      EXPECT_NEAR(estimate.mean, truth[i], 4 * estimate.mcse) << i;
      EXPECT_LT(estimate.mcse, 0.02);
    }
  }
}

TEST(KnownAnswers, APosteriorThatIsPressedAgainstItsBoundsMixesWell) {
  // Each parameter is exponential, with a mean of 0.001 from its bound.
  const Problem problem{
      .prior =
          Prior({Distribution::uniform(0, 1), Distribution::uniform(0, 1), Distribution::half_cauchy(5)}),
      .levels = {direct_level(3, 1, [](const Vector& x) { return Vector{1000 * (x[1] - x[0] - x[2])}; })}};
  for (const Kernel kernel : {Kernel::automatic, Kernel::nuts}) {
    const Result result = run(problem, {.draws = 5000, .proposal = kernel});
    expect_truth(result, {{0.001, 0.999, 0.001}, Vector(3, 0.001)});
    for (const Diagnostics& found : result.parameters)
      EXPECT_GT(found.mixing.ess_bulk, 3000) << name_of(kernel);
  }
}

TEST(KnownAnswers, CrankNicolsonKeepsItsPaceInManyDimensions) {
  const Problem problem{.prior = Prior(std::vector(200, Distribution::normal(0, 1))),
                        .likelihood = {{1}, Covariance::diagonal({1})},
                        .levels = {direct_level(200, 1, [](const Vector& x) { return Vector{x[0]}; })}};
  const Result result = run(problem, {.draws = 500, .warmup = 200, .proposal = Kernel::pcn});
  EXPECT_NEAR(result.parameters[0].moments.mean, 0.5, 4 * result.parameters[0].mcse);
  EXPECT_GT(result.parameters[0].mixing.ess_bulk, 400);  // A random walk would have about 3.
}

TEST(KnownAnswers, DifferentialEvolutionWeighsFarModesOfACostlyModel) {
  Problem problem{.prior = Prior(std::vector(2, Distribution::uniform(-10, 10))),
                  .levels = {direct_level(2, 1, [](const Vector& x) {
                    const auto bump = [&](double at) {
                      return std::exp(-2 * (std::pow(x[0] - at, 2) + x[1] * x[1]));
                    };
                    return Vector{std::log(bump(-6) + 3 * bump(6))};
                  })}};
  const auto evaluator = put_on_threads(problem, 1);
  expect_truth(run(problem, {.proposal = Kernel::de_mcz}), {{3, 0}, {std::sqrt(27.25), 0.5}});
}

TEST(KnownAnswers, GradientsComeThroughAnEvaluatorOrFromASurrogate) {
  for (const Kernel kernel : {Kernel::mala, Kernel::nuts}) {
    Problem problem = with_levels(linear_problem(), 1, kernel);
    const auto evaluator = put_on_threads(problem, 1);
    const Result served = run(problem, {.proposal = kernel});
    expect_truth(served, linear_truth);
    EXPECT_GT(served.levels[0].tally.gradients, served.levels[0].tally.steps);
    EXPECT_LT(served.draws_per_chain(), 1000);

    problem.levels.insert(problem.levels.begin(), {.source = Surrogate{.of = 1, .points = 30}});
    const Result emulated = run(problem, {.proposal = kernel});
    expect_truth(emulated, linear_truth);
    EXPECT_EQ(emulated.levels[1].tally.gradients, 0);
    EXPECT_LT(emulated.draws_per_chain(), 300);
  }
}

TEST(KnownAnswers, AFinerLevelMayHaveParametersOfItsOwn) {
  // The first parameter is the one that the coarse model lacks, and the data pin it down.
  const Problem problem{.prior = Prior(std::vector(2, Distribution::normal(0, 1))),
                        .likelihood = {{1, 1}, Covariance::diagonal({0.01, 1})},
                        .levels = {direct_level(1, 2,
                                                [](const Vector& x) {
                                                  EXPECT_EQ(x.size(), 1);
                                                  return Vector{0.9, x[0] + 0.2};
                                                }),
                                   direct_level(2, 2, [](const Vector& x) { return x; })},
                        .first_levels = {1, 0}};
  for (const Remedy remedy : {Remedy::automatic, Remedy::adaptive, Remedy::none}) {
    for (const Kernel kernel : {Kernel::automatic, Kernel::nuts}) {
      SCOPED_TRACE(fmt::format("{}, {}", name_of(kernel), static_cast<int>(remedy)));
      const Result result = run(problem, {.draws = 500, .proposal = kernel, .correction = remedy});
      expect_truth(result, {{100.0 / 101, 0.5}, {std::sqrt(1.0 / 101), std::sqrt(0.5)}});
      EXPECT_GT(result.levels[1].tally.acceptance(), 0.5);  // Proposals from the prior would give 0.08.
    }
  }
}

TEST(KnownAnswers, InfersTheScaleOfTheNoise) {
  // With flat priors on the mean and on the scale's logarithm, the mean follows Student's t with 11 degrees.
  const Vector data{2.1, -0.3, 4.4, 1.0, 3.2, -1.9, 0.7, 5.0, 2.6, 1.5, -0.8, 3.9};
  const auto [mean, sd] = moments(data);
  const double scale = sd * std::sqrt(11.0 / 2) * std::tgamma(5.0) / std::tgamma(5.5);
  const Truth truth{{mean, scale},
                    {sd * std::sqrt(11.0 / 9 / 12), std::sqrt(sd * sd * 11 / 9 - scale * scale)}};
  const auto level = [](double bias) {
    return direct_level(1, 12, [=](const Vector& x) {
      Vector outputs(12, x.back());
      outputs[0] += bias * (1 + x.back());
      return outputs;
    });
  };
  const Problem problem{
      .prior = Prior({Distribution::uniform(-30, 30), Distribution::lognormal(0, 100).bounded(0.01, 100)}),
      .likelihood = {data, Covariance::diagonal(Vector(12, 1))},
      .levels = {level(1), level(0)},
      .infers_noise_scale = true};
  for (const Remedy remedy : {Remedy::learned, Remedy::adaptive}) {
    for (const Kernel kernel : {Kernel::automatic, Kernel::nuts}) {
      expect_truth(run(problem, {.draws = 500, .proposal = kernel, .correction = remedy}), truth);
    }
  }
}

TEST(KnownAnswers, TheDefaultPicksTheCorrectionThatPredictsBetter) {
  EXPECT_EQ(run(ridge_problem(), {.draws = 4}).correction, "learned");
  Problem problem = ridge_problem(0.4);
  problem.levels = {direct_level(2, 4,
                                 [](const Vector& x) {
                                   Vector outputs = ridge_outputs(x, 2);
                                   outputs[0] += 3;
                                   return outputs;
                                 }),
                    problem.levels[2]};
  const Result result = run(problem, {.draws = 2000});
  EXPECT_EQ(result.correction, "adaptive");
  expect_truth(result, {{1.549, 5.910}, {20.303, 51.796}});
}

}  // namespace
}  // namespace shoal::infer
