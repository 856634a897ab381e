#include <cmath>

#include "core/table.hpp"
#include "support/fixtures.hpp"
#include "tsunami/simulator.hpp"
#include "tsunami/tohoku.hpp"

namespace shoal::tsunami {
namespace {

/// ExaHyPE gives the highest surface, also where that is the last one.
Peak highest(const Outcome& outcome, int gauge) {
  const Peak& peak = outcome.peaks[gauge];
  if (peak.status != Peak::Status::last_step) return peak;
  return {peak.status, outcome.times.back(), outcome.series[gauge].back()};
}

// Loi, Wille and Reinarz trained their surrogate on these runs. SHOAL_ALL_POINTS=1 compares them all.
TEST(ExahypeLong, PeaksAgreeInsideThePrior) {
  const auto folder = testing::reference_file("tohoku");
  if (!folder) GTEST_SKIP() << "SHOAL_REFERENCE_DIR is unset";
  Scenario scenario = tohoku_ucsb(*folder);
  scenario.domain.end_time = 7000;
  scenario.levels = {{.cells = {81, 81}, .scheme = Scheme::ader_dg, .degree = 4}};
  const Simulator simulator(scenario, 1);
  const Table table = Table::load(*folder / "exahype-level1.csv", 6);  // x, y, two times, two heights.
  const int stride = std::getenv("SHOAL_ALL_POINTS") ? 1 : 10;

  std::array<double, 2> time_squares{}, height_squares{};
  int inside = 0, compared = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const Point shift{table.number(row, 0), table.number(row, 1)};
    if (std::max(std::abs(shift.x), std::abs(shift.y)) > 200e3 || inside++ % stride != 0) continue;
    const Outcome outcome = simulator.run(0, shift);
    fmt::print("{:9.0f} {:9.0f}", shift.x, shift.y);
    for (const int gauge : {0, 1}) {
      const Peak peak = highest(outcome, gauge);
      const double delay = peak.time - table.number(row, 2 + gauge);
      const double excess_share = peak.height / table.number(row, 4 + gauge) - 1;
      fmt::print("  {:+6.0f} s {:+6.1f}%", delay, 100 * excess_share);
      time_squares[gauge] += delay * delay;
      height_squares[gauge] += excess_share * excess_share;
    }
    fmt::print("\n");
    ++compared;
  }
  ASSERT_EQ(inside, 115);
  for (const int gauge : {0, 1}) {
    const double time_rms = std::sqrt(time_squares[gauge] / compared);
    const double height_rms = std::sqrt(height_squares[gauge] / compared);
    RecordProperty(scenario.gauges[gauge].name, fmt::format("{:.1f} s and {:.1f}% rms over {} points",
                                                            time_rms, 100 * height_rms, compared));
    EXPECT_LT(time_rms, 80);
    EXPECT_LT(height_rms, 0.15);
  }
}

}  // namespace
}  // namespace shoal::tsunami
