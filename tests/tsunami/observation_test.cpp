#include "tsunami/observation.hpp"

#include <rapidcheck.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "support/fixtures.hpp"
#include "tsunami/tide.hpp"
#include "tsunami/utc.hpp"

namespace shoal::tsunami {
namespace {

using testing::refuses_with;

double crest(double time, double at, double height) {
  return height * std::exp(-std::pow((time - at) / 200, 2));
}

class Dart : public ::testing::Test {
 protected:
  Observation observe(const std::filesystem::path& file) const {
    return read_observations(
               {.domain = domain, .gauges = {{.observed = file, .ignore_before = ignore_before}}})[0]
        .value();
  }
  Observation read(const std::string& text) const { return observe(folder.write("record.txt", text)); }

  std::string line(int time, int kind, double column) const {
    std::string date = format_utc(start + time);
    std::ranges::replace_if(date, [](char letter) { return letter == '-' || letter == ':'; }, ' ');
    return fmt::format("{} {} {:.3f}\n", date, kind, column);
  }

  /// Newest first, as NDBC serves it: every 15 minutes, and every minute for three hours after the
  /// earthquake.
  std::string record(const std::function<double(double)>& column, int first_hour = -30,
                     int last_hour = 30) const {
    std::string text = "#YY  MM DD hh mm ss T   HEIGHT\n#yr  mo dy hr mn  s -        m\n";
    for (int time = last_hour * 3600; time >= first_hour * 3600; time -= 60) {
      const bool event = time >= 0 && time < 3 * 3600;
      const double height = 4000 + 0.7 * std::sin(2 * std::numbers::pi * time / 44714) + column(time);
      if (time % 900 == 0) text += line(time, 1, event ? 9999 : height);
      if (event) text += line(time, 2, height);
    }
    return text;
  }

  testing::TemporaryFolder folder;
  const double start = parse_time("2012-02-29 23:00:00").value();
  Domain domain{.end_time = 7000, .start_time = start};
  double ignore_before = 0;
};

TEST(Tide, AnyIsRemovedToACentimetreAndAHalf) {
  EXPECT_TRUE(rc::check([&] {
    const auto share = [] { return *rc::gen::resize(100, rc::gen::inRange(0, 1000)) / 1000.0; };
    std::vector<std::array<double, 3>> waves;  // M2, S2, N2, K1, O1 and Q1: hours, metres and phase.
    for (const auto& [hours, most] : {std::pair{12.4206, 1.0},
                                      {12.0, 0.4},
                                      {12.6583, 0.2},
                                      {23.9345, 0.5},
                                      {25.8193, 0.3},
                                      {26.8684, 0.06}}) {
      waves.push_back({hours, most * share(), share()});
    }
    const auto column = [&](double time) {
      double sum = crest(time, 3000, 0.5);
      for (const auto [hours, size, phase] : waves)
        sum += size * std::cos(2 * std::numbers::pi * (time / 3600 / hours + phase));
      return sum;
    };
    std::vector<double> times, heights;
    const int last = 3600 * *rc::gen::element(3, 26);  // A record may end soon after the wave.
    for (int time = -24 * 3600; time <= last; time += time >= 0 && time < 3 * 3600 ? 60 : 900) {
      times.push_back(time);
      heights.push_back(column(time));
    }
    heights = without_tide(times, heights);
    double worst = 0;
    for (std::size_t k = 0; k < times.size(); ++k) {
      if (times[k] >= 0 && times[k] <= 7000)
        worst = std::max(worst, std::abs(heights[k] - crest(times[k], 3000, 0.5)));
    }
    RC_ASSERT(worst < 0.015);
  }));
}

TEST_F(Dart, ShakingAndGlitchesAreNoPeak) {
  const Observation seen = read(record([](double time) {
    const double shaking = time >= 120 && time < 600 ? std::cos(std::numbers::pi * time / 60) : 0;
    return shaking * (time == 360 || time == 420 ? 2 : 0.05) + (time == 5400 ? 3 : 0) +
           crest(time, 1800, 0.2);
  }));
  EXPECT_EQ(seen.peak.time, 1800);
  EXPECT_NEAR(seen.peak.height, 0.2, 0.005);
  EXPECT_EQ(seen.interval_at_peak, 60);
}

TEST_F(Dart, ShakingWithALevelMedianIsNoWaveAndHidesNoSmallerOne) {
  // Sampled each minute, seismic waves may well be positive three times in five.
  const auto shaking = [](double time) {
    constexpr std::array heights{0.05, 0.06, -0.07, 0.04, -0.08};
    return time >= 300 && time < 1800 ? heights[static_cast<std::size_t>(time / 60) % heights.size()] : 0;
  };
  EXPECT_EQ(read(record(shaking)).peak.status, Peak::Status::no_wave);
  EXPECT_EQ(read(record([&](double time) { return shaking(time) + crest(time, 4800, 0.03); })).peak.time,
            4800);
}

TEST_F(Dart, ATrainOfShortWavesIsNoShaking) {
  const Observation seen = read(record([](double time) {
    return std::exp(-std::pow((time - 3000) / 1500, 2)) *
           std::cos(2 * std::numbers::pi * (time - 3000) / 480);
  }));
  EXPECT_EQ(seen.peak.time, 3000);
}

TEST_F(Dart, ARecordWithoutACrestInTheRunHasNoPeak) {
  EXPECT_EQ(read(record([](double) { return 0; })).peak.status, Peak::Status::no_wave);
  EXPECT_EQ(read(record([](double time) { return crest(time, 7200, 1); })).peak.status,
            Peak::Status::last_step);
}

TEST_F(Dart, TheUserCanRuleOutAnEarlyCrest) {
  const std::string text = record([](double time) { return crest(time, 600, 1) + crest(time, 3000, 0.3); });
  EXPECT_EQ(read(text).peak.time, 600);
  ignore_before = 1500;
  EXPECT_EQ(read(text).peak.time, 3000);
}

TEST_F(Dart, ASeriesOfTwoColumnsIsTakenAsItIs) {
  domain.start_time.reset();
  for (const char* text : {"1800 0.1\n900 0.75\n0 0\n", "\"0\",\"0\"\r\"900\",\"0.75\"\r1800,0.1\r",
                           "time (s);height (m)\n0;0\n900,0;0,75\n1800;0,1\n"}) {
    const Observation seen = read(text);
    EXPECT_THAT(seen.heights, ::testing::ElementsAre(0, 0.75, 0.1));
    EXPECT_EQ(seen.interval_at_peak, 900);
  }
}

TEST_F(Dart, RecordsThatCannotBeUsedAreRefused) {
  const auto calm = [](double) { return 0; };
  EXPECT_THAT([&] { read(record(calm, 0, 3)); }, refuses_with("removing the tide needs"));
  EXPECT_THAT([&] { read(record(calm, -60, -40)); }, refuses_with("runs from 2012-02-27 11:00:00 to"));
  EXPECT_THAT([&] { read("2011 02 30 00 00 00 1 5000.000\n"); },
              refuses_with(":1: column 1: expected a year"));
  EXPECT_THAT([&] { read("0.1 0\n0.7 900\n"); }, refuses_with(":2: column 2: expected the height above"));
  EXPECT_THAT([&] { read("1 2 3 4 5\n"); }, refuses_with("NDBC's 8 columns"));
  EXPECT_THAT([&] { read("<html>Not found</html>"); }, refuses_with("no samples"));
  domain.start_time.reset();
  EXPECT_THAT([&] { read(record(calm)); }, refuses_with("needs a start_time"));
}

TEST_F(Dart, TohokuRecordsMatchThePublishedDetiding) {
  const auto reference = testing::reference_file("tohoku");
  if (!reference) GTEST_SKIP() << "SHOAL_REFERENCE_DIR is unset";
  domain.start_time = parse_time("2011-03-11T05:46:24Z");
  for (const char* buoy : {"21401", "21413", "21418", "21419"}) {
    const Peak raw = observe(*reference / fmt::format("dart-{}-raw.txt", buoy)).peak;
    const Peak published = observe(*reference / fmt::format("dart-{}-detided.txt", buoy)).peak;
    EXPECT_NEAR(raw.time, published.time, 1e-3) << buoy;
    EXPECT_NEAR(raw.height, published.height, 0.02) << buoy;
  }
  // The datum of Loi, Wille and Reinarz, on their clock.
  domain.start_time = parse_time("2011-03-11T05:48:46Z");
  const Peak paper = observe(*reference / "dart-21418-paper.csv").peak;
  EXPECT_EQ(paper.time, 1814);
  EXPECT_EQ(paper.height, 1.907);
}

TEST(Utc, ZonesAndFractionsCount) {
  EXPECT_EQ(parse_time("2011-03-11T05:46:24Z"), 1299822384);
  EXPECT_EQ(parse_time("2011-03-11 14:46:24.5+09:00"), 1299822384.5);
  EXPECT_EQ(format_utc(parse_time("1960-05-22T15:11:20.25-04:00").value()), "1960-05-22 19:11:20.250");
  for (const char* text :
       {"2011-03-11", "11/03/2011 05:46:24", "2011-02-29T00:00:00", "2011-03-11T14:46:24 JST"}) {
    EXPECT_FALSE(parse_time(text)) << text;
  }
}

}  // namespace
}  // namespace shoal::tsunami
