#include "tsunami/peak.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <vector>

namespace shoal::tsunami {
namespace {

Peak peak_of(const std::vector<double>& heights) {
  std::vector<double> times(heights.size());
  for (std::size_t k = 0; k < heights.size(); ++k) times[k] = 10.0 * static_cast<double>(k);
  return find_peak(times, heights, 1e-3);
}

TEST(Peak, IsFoundBetweenUnevenSamples) {
  EXPECT_TRUE(rc::check([] {
    const double crest = *rc::gen::inRange(4000, 6000) / 10.0;
    std::vector<double> times, heights;
    for (int t = 0; t < 1000; t += *rc::gen::inRange(10, 16)) {
      times.push_back(t);
      heights.push_back(2 * std::exp(-std::pow((t - crest) / 80, 2)));
    }
    const Peak peak = find_peak(times, heights, 1e-3);
    RC_ASSERT(std::abs(peak.time - crest) < 0.1);
    RC_ASSERT(std::abs(peak.height - 2) < 2e-4);
  }));
}

TEST(Peak, OnTheLastStepIsNoPeak) {
  const Peak peak = peak_of({0, 1, 0, 1, 2});
  EXPECT_EQ(peak.status, Peak::Status::last_step);
  EXPECT_TRUE(std::isnan(peak.time) && std::isnan(peak.height));
}

TEST(Peak, NeedsAWaveAboveTheNoise) {
  EXPECT_EQ(peak_of({0, 0, 0}).status, Peak::Status::no_wave);
  EXPECT_EQ(peak_of({0, 1e-4, -1, -2}).status, Peak::Status::no_wave);
}

TEST(Peak, IsNoRippleAheadOfTheLeadingTrough) {
  EXPECT_EQ(peak_of({0.01, 0.015, 0, -0.3, -0.2}).status, Peak::Status::no_wave);
  EXPECT_EQ(peak_of({0, 0.2, 0, -0.3, -0.4}).status, Peak::Status::found);
  EXPECT_EQ(peak_of({-3, -1, 0.2, 0, 0}).status, Peak::Status::found);
}

TEST(Peak, MayBeTheUpliftItself) {
  const Peak peak = peak_of({3, 2, 1, 0});
  EXPECT_EQ(peak.time, 0);
  EXPECT_EQ(peak.height, 3);
}

}  // namespace
}  // namespace shoal::tsunami
