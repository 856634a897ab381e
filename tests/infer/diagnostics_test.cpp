#include "infer/diagnostics.hpp"

#include <cmath>

#include "core/random.hpp"
#include "core/table.hpp"
#include "support/fixtures.hpp"

namespace shoal::infer {
namespace {

Vectors autoregressive_chains(double correlation, std::size_t length) {
  Vectors chains(4);
  RandomStream random("chains", {});
  for (Vector& chain : chains) {
    for (double x = random.normal(); chain.size() < length;) {
      chain.push_back(x = correlation * x + std::sqrt(1 - correlation * correlation) * random.normal());
    }
  }
  return chains;
}

TEST(Diagnostics, MatchArviZ) {
  const auto folder = testing::reference_file("inference");
  if (!folder) GTEST_SKIP() << "SHOAL_REFERENCE_DIR is unset";
  const Table draws =
      Table::load(*folder / "diagnostics-draws.csv", std::vector<std::string>{"chain", "draw"});
  const Table expected =
      Table::load(*folder / "diagnostics-expected.csv", std::vector<std::string>{"variable"});
  ASSERT_EQ(expected.rows(), 3);
  for (std::size_t variable = 0; variable < expected.rows(); ++variable) {
    const std::size_t column = draws.column(expected.text(variable, 0)).value();
    Vectors chains(4);
    for (std::size_t row = 0; row < draws.rows(); ++row) {
      chains.at(static_cast<std::size_t>(draws.number(row, 0))).push_back(draws.number(row, column));
    }
    const Diagnostics found = diagnose(chains);
    for (const auto& [name, value] : {std::pair{"mean", found.moments.mean},
                                      {"sd", found.moments.sd},
                                      {"r_hat", found.mixing.r_hat},
                                      {"ess_bulk", found.mixing.ess_bulk},
                                      {"ess_tail", found.ess_tail},
                                      {"ess_mean", found.ess_mean},
                                      {"mcse_mean", found.mcse}}) {
      EXPECT_NEAR(value / expected.number(variable, expected.column(name).value()), 1, 1e-7)
          << expected.text(variable, 0) << ' ' << name;
    }
  }
}

TEST(Diagnostics, FindTheEffectiveSizeOfAnAutoregressiveSeries) {
  for (const double correlation : {0.0, 0.5, 0.9}) {
    const Diagnostics found = diagnose(autoregressive_chains(correlation, 50'000));
    const double exact = 200'000 * (1 - correlation) / (1 + correlation);
    EXPECT_NEAR(found.mixing.ess_bulk / exact, 1, 0.08);
    EXPECT_NEAR(found.mcse * std::sqrt(exact), 1, 0.05);
    EXPECT_NEAR(found.mixing.r_hat, 1, 0.002);
    EXPECT_NEAR(found.quantiles[2], 1.96, 0.08);
  }
}

TEST(Diagnostics, NoticeAChainThatIsShiftedWiderOrDrifting) {
  const auto r_hat_after = [](auto change) {
    Vectors chains = autoregressive_chains(0, 1000);
    for (std::size_t i = 0; i < 1000; ++i) chains[0][i] = change(chains[0][i], i);
    return measure_mixing(chains).r_hat;
  };
  EXPECT_GT(r_hat_after([](double x, std::size_t) { return x + 0.5; }), 1.01);
  EXPECT_GT(r_hat_after([](double x, std::size_t) { return x * 2; }), 1.01);
  EXPECT_GT(r_hat_after([](double x, std::size_t i) { return x + (i < 500 ? -0.5 : 0.5); }), 1.01);
}

TEST(Diagnostics, GiveChainsThatNeverMovedNoEffectiveDraws) {
  const Diagnostics found = diagnose({Vector(500, 1.0), Vector(500, 2.0)});
  EXPECT_TRUE(std::isnan(found.mixing.ess_bulk));
  EXPECT_TRUE(std::isnan(found.mcse));
}

}  // namespace
}  // namespace shoal::infer
