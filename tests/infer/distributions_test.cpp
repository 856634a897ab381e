#include <rapidcheck.h>

#include <cmath>

#include "infer/likelihood.hpp"
#include "infer/prior.hpp"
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
  EXPECT_NEAR(likelihood.with_output_errors({1, 1})({2, 1}), -0.5, 1e-14);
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
    for (std::size_t i = 0; i < count; ++i) thinned.add(i);
    const auto& kept = thinned.items();
    RC_ASSERT(kept.size() <= capacity);
    RC_ASSERT(2 * kept.size() >= std::min(count, capacity));
    for (std::size_t i = 0; i < kept.size(); ++i) RC_ASSERT(kept[i] == i * kept[1]);
    RC_ASSERT(kept.back() + kept[1] >= count);
  }));
}

}  // namespace
}  // namespace shoal::infer
