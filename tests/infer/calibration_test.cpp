#include "infer/runs.hpp"

namespace shoal::infer {
namespace {

/// The share of the scores within 1.96 must be about 95%, and their spread about 1.
void expect_honest(const Vector& scores, std::string_view what) {
  const auto count = static_cast<double>(scores.size());
  const double covered =
      static_cast<double>(std::ranges::count_if(scores, [](double z) { return std::abs(z) < 1.96; })) / count;
  fmt::print("{}: {:.1f}% covered, scores {:+.2f} +- {:.2f}\n", what, 100 * covered, moments(scores).mean,
             moments(scores).sd);
  EXPECT_NEAR(covered, 0.95, 0.045) << what;
  EXPECT_NEAR(moments(scores).mean, 0, 4 / std::sqrt(count)) << what;
  EXPECT_NEAR(moments(scores).sd, 1, 0.2) << what;
}

void expect_honest_errors(const Problem& problem, SamplerOptions options, const Truth& truth) {
  Vectors plain(truth.means.size());
  Vectors multilevel = plain;
  for (options.seed = 0; options.seed < 200; ++options.seed) {
    const Result result = run(problem, options);
    ASSERT_TRUE(result.converged) << options.seed;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      const auto score = [&](Estimate estimate) { return (estimate.mean - truth.means[i]) / estimate.mcse; };
      plain[i].push_back(score(result.parameter_means[i].plain));
      multilevel[i].push_back(score(result.parameter_means[i].multilevel));
    }
  }
  for (std::size_t i = 0; i < plain.size(); ++i) {
    expect_honest(plain[i], fmt::format("plain mean {}", i));
    expect_honest(multilevel[i], fmt::format("multilevel mean {}", i));
  }
}

TEST(CalibrationLong, TheErrorsOfBothEstimatorsAreHonestOnTheRidge) {
  expect_honest_errors(ridge_problem(), {}, ridge_truth);
}

TEST(CalibrationLong, TheErrorsOfBothEstimatorsAreHonestOnThreeBiasedLevels) {
  Problem problem = linear_problem();
  for (Level& level : problem.levels) level.subchain = 3;
  expect_honest_errors(problem, {.correction = Remedy::none}, linear_truth);
}

/// Simulation-based calibration (Talts et al., 2018): if the truth is drawn from the prior and the data
/// from the model, the truth's rank among the posterior's draws is uniform.
TEST(CalibrationLong, TheTruthRanksUniformlyAmongTheDraws) {
  constexpr std::size_t bins = 10;
  constexpr std::size_t runs = 300;
  const auto model = [](double a, double b, double bias) {
    return Vector{a + b + bias,           a * b + bias * a, std::sin(2 * a) - bias, b,
                  a - 0.5 * b + bias * b, a * a / 2};
  };
  Problem problem{.prior = Prior({Distribution::uniform(-1, 2), Distribution::half_normal(1),
                                  Distribution::lognormal(-1, 0.4)}),
                  .levels = {direct_level(2, 6, [&](const Vector& x) { return model(x[0], x[1], 0.3); }),
                             direct_level(2, 6, [&](const Vector& x) { return model(x[0], x[1], 0); })},
                  .infers_noise_scale = true};
  Vectors counts(3, Vector(bins));
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    RandomStream random("simulation", {.seed = seed});
    const Vector truth = problem.prior.draw(random);
    Vector data = model(truth[0], truth[1], 0);
    for (double& value : data) value += truth[2] * random.normal();
    problem.likelihood = {data, Covariance::diagonal(Vector(6, 1))};
    const Kernel kernel = every_kernel[seed % every_kernel.size()];
    const Remedy remedy = seed / every_kernel.size() % 4 == 0 ? Remedy::automatic : Remedy::adaptive;
    const Result result =
        run(problem,
            {.seed = seed, .chains = 1, .draws = 8 * (bins - 1), .proposal = kernel, .correction = remedy});
    for (std::size_t i = 0; i < truth.size(); ++i) {
      std::size_t rank = 0;
      for (std::size_t draw = 7; draw < result.draws_per_chain(); draw += 8)
        rank += result.draws[i][0][draw] < truth[i];
      ++counts[i][rank];
    }
  }
  for (const Vector& histogram : counts) {
    constexpr double expected = static_cast<double>(runs) / bins;
    double chi_square = 0;
    for (const double count : histogram) chi_square += std::pow(count - expected, 2) / expected;
    fmt::print("chi-square {:.1f}\n", chi_square);
    EXPECT_LT(chi_square, 27.9);  // The 99.9% point for 9 degrees of freedom.
  }
}

}  // namespace
}  // namespace shoal::infer
