#include <rapidcheck.h>

#include <cmath>

#include "infer/ensemble.hpp"
#include "infer/known_problems.hpp"
#include "infer/thinned.hpp"
#include "support/fixtures.hpp"

namespace shoal::infer {
namespace {

using testing::refuses_with;

TEST(Prior, QuantilesAndDensitiesDescribeTheSameDistribution) {
  const std::vector<Distribution> families{Distribution::uniform(-3, 5),
                                           Distribution::normal(2, 3),
                                           Distribution::lognormal(0.5, 0.7),
                                           Distribution::half_normal(2),
                                           Distribution::half_cauchy(3),
                                           Distribution::normal(0, 1).bounded(10, infinity),
                                           Distribution::half_cauchy(1).bounded(2, 9),
                                           Distribution::lognormal(0, 1).bounded(-infinity, 2)};
  EXPECT_TRUE(rc::check([&] {
    const Distribution prior = *rc::gen::elementOf(families);
    // The density times the slope of the quantile function is the same everywhere.
    const auto log_mass = [&](double p) {
      return prior.log_density(prior.quantile(p)) +
             std::log(prior.quantile(p + 1e-6) - prior.quantile(p - 1e-6));
    };
    RC_ASSERT(std::abs(log_mass(*rc::gen::inRange(1, 1000) / 1000.0) - log_mass(0.5)) < 1e-5);
  }));
}

TEST(Prior, HasTheTextbookQuantiles) {
  EXPECT_NEAR(Distribution::normal(1, 2).quantile(0.975), 1 + 2 * 1.959963985, 1e-8);
  EXPECT_NEAR(Distribution::lognormal(1, 2).quantile(0.5), std::exp(1), 1e-12);
  EXPECT_NEAR(Distribution::half_normal(2).quantile(0.5), 2 * 0.674489750, 1e-8);
  EXPECT_NEAR(Distribution::half_cauchy(3).quantile(0.5), 3, 1e-12);
  EXPECT_EQ(Distribution::uniform(0, 8).bounded(2, 20).quantile(0.5), 5);
}

TEST(Prior, RefusesBoundsThatLeaveNothing) {
  EXPECT_THAT([] { Distribution::half_normal(1).bounded(-2, -1); }, refuses_with("no probability"));
  EXPECT_THAT([] { Distribution::normal(0, 1).bounded(std::nan(""), 1); }, refuses_with("no probability"));
  EXPECT_THAT([] { Distribution::normal(0, -1); }, refuses_with("above 0"));
}

TEST(Likelihood, UsesTheWholeCovariance) {
  const Likelihood likelihood({1, 2}, Covariance::full({{2, 1}, {1, 2}}));
  EXPECT_NEAR(likelihood({2, 1}), -1, 1e-14);
  EXPECT_NEAR(likelihood({2, 3}), -1.0 / 3, 1e-14);
  EXPECT_NEAR(likelihood.widened(4)({2, 1}), -0.25, 1e-14);
  EXPECT_NEAR(likelihood.with_output_errors({{1, 1}, {1, -1}}, 1)({2, 1}), -0.5, 1e-14);
}

TEST(Likelihood, TheNoiseScaleLeavesTheOutputErrorsAlone) {
  // The covariance is 1 + s squared along the first output, and s squared along the second.
  const Likelihood likelihood =
      Likelihood({0, 0}, Covariance::diagonal({1, 1})).with_output_errors({{1, 0}}, 1);
  EXPECT_NEAR(likelihood({3, 2}, 2) - likelihood({3, 2}, 1),
              -0.5 * (9.0 / 5 + 4.0 / 4 + std::log(5 * 4) - 9.0 / 2 - 4 - std::log(2)), 1e-13);
}

TEST(Target, ItsGradientIsThatOfItsDensity) {
  const auto model = [](const Vector& x) {
    return Vector{x[0] * x[1] + x[4], std::sin(x[2]) + x[3], x[0] - x[5]};
  };
  const Problem problem{.prior = Prior({Distribution::uniform(-3, 5), Distribution::normal(2, 3),
                                        Distribution::lognormal(0.5, 0.7), Distribution::half_cauchy(3),
                                        Distribution::normal(0, 2).bounded(-infinity, 1),
                                        Distribution::lognormal(0, 1).bounded(1, 4),
                                        Distribution::normal(0, 1), Distribution::half_normal(2)}),
                        .likelihood = {{1, 2, 3}, Covariance::full({{2, 1, 0}, {1, 2, 0.5}, {0, 0.5, 1}})},
                        .levels = {testing::direct_level(6, 3, model), testing::direct_level(7, 3, model)},
                        .first_levels = {0, 0, 0, 0, 0, 0, 1},
                        .infers_noise_scale = true};
  RandomStream random("points", {});
  Vectors points(30);
  Vectors errors;
  for (Vector& x : points) {
    x = problem.prior.draw(random);
    errors.push_back({std::sin(x[0] / 2), x[1] / 4, std::cos(x[2]) + random.normal() / 9});
  }
  const Target target{
      .problem = &problem,
      .stages = {{.likelihood = problem.likelihood.with_output_errors({errors[0], errors[1]}, 1).widened(1.5),
                  .correction = {.process = std::make_shared<Emulator>(problem.prior.subset({0, 1, 2, 3}),
                                                                       points, errors)},
                  .guides = {{6, 0.3, 0.5}}}}};
  Observer nobody;
  Solves solves(problem, nobody);
  EXPECT_TRUE(rc::check([&] {
    Vector u(problem.prior.size());
    for (double& entry : u) entry = *rc::gen::inRange(-100, 100) / 100.0;
    State state = viable_states(target, {u}, {}, solves).at(0);
    RC_ASSERT(Covariance::diagonal(Vector(u.size(), 1))
                  .distance_squared(problem.prior.free_coordinates(state.x), u) < 1e-16);
    const auto sensitivity = target.sensitivity(state);
    target.differentiate(state, sensitivity,
                         solves.call({0, state.x, &sensitivity.value().by_outputs}).outputs);
    for (std::size_t i = 0; i < u.size(); ++i) {
      Vectors pair{u, u};
      pair[0][i] -= 1e-4;
      pair[1][i] += 1e-4;
      const std::vector<State> ends = viable_states(target, pair, {}, solves);
      const double slope = (ends.at(1).log_densities[0] - ends.at(0).log_densities[0]) / 2e-4;
      RC_ASSERT(std::abs(state.gradient[i] - slope) < 1e-3 * (1 + std::abs(slope)));
    }
  }));
}

TEST(Covariance, RefusesWhatIsNone) {
  EXPECT_THAT([] { Covariance::full({{1, 2}, {2, 1}}); }, refuses_with("not positive definite"));
  EXPECT_THAT([] { Covariance::full({{1, 0.5}, {0, 1}}); }, refuses_with("not symmetric"));
  EXPECT_THAT([] { Covariance::full({{1, 0}, {0}}); }, refuses_with("a row of 1"));
}

TEST(Thinned, KeepsAnEvenSampleWithinItsCapacity) {
  EXPECT_TRUE(rc::check([] {
    const auto capacity = *rc::gen::inRange<std::size_t>(2, 50);
    const auto count = *rc::gen::inRange<std::size_t>(2, 3000);
    Thinned<std::size_t> thinned(capacity);
    for (std::size_t i = 0; i < count; ++i) thinned.offer([i] { return i; });
    const auto& kept = thinned.items();
    RC_ASSERT(kept.size() <= capacity);
    RC_ASSERT(2 * kept.size() >= std::min(count, capacity));
    for (std::size_t i = 0; i < kept.size(); ++i) RC_ASSERT(kept[i] == i * kept[1]);
    RC_ASSERT(kept.back() + kept[1] >= count);
  }));
}

}  // namespace
}  // namespace shoal::infer
