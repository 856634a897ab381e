#include "tsunami/tohoku.hpp"

#include <cmath>

#include "core/table.hpp"
#include "support/fixtures.hpp"
#include "tsunami/forward_model.hpp"
#include "tsunami/subfaults.hpp"

namespace shoal::tsunami {
namespace {

using testing::refuses_with;

const ForwardModel& example_model() {
  static const ForwardModel model(tohoku_example(), 1);
  return model;
}

const Json coarse = Json::Object{{"level", 0}};

TEST(Tohoku, FiveShiftsMatchGeoClaw) {
  const auto folder = testing::reference_file("tohoku");
  if (!folder) GTEST_SKIP() << "SHOAL_REFERENCE_DIR is unset";
  const Simulator simulator(tohoku_ucsb(*folder), 1);
  const Table table = Table::load(*folder / "geoclaw-peaks.csv", std::vector<std::string>{"source", "cells"});
  int compared = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto text = [&](const char* name) { return table.text(row, table.column(name).value()); };
    const auto number = [&](const char* name) { return table.number(row, table.column(name).value()); };
    if (text("bathymetry") != "etopo5" || text("source") != "ucsb" || number("cells") != 405) continue;
    SCOPED_TRACE(text("x_km") + ", " + text("y_km"));
    const auto peaks = simulator.run(1, {1e3 * number("x_km"), 1e3 * number("y_km")}).peaks;
    EXPECT_NEAR(peaks[0].time, number("t18_s"), 20);
    EXPECT_NEAR(peaks[1].time, number("t19_s"), 20);
    EXPECT_NEAR(peaks[0].height / number("h18_m"), 1, 0.03);
    EXPECT_NEAR(peaks[1].height / number("h19_m"), 1, 0.10);
    RecordProperty(fmt::format("shift_{}", ++compared),
                   fmt::format("{:+.0f} s {:+.1f}%, {:+.0f} s {:+.1f}%", peaks[0].time - number("t18_s"),
                               100 * (peaks[0].height / number("h18_m") - 1), peaks[1].time - number("t19_s"),
                               100 * (peaks[1].height / number("h19_m") - 1)));
  }
  EXPECT_EQ(compared, 5);
}

// GeoClaw gave these peaks for the same subfaults, unsmoothed, on ETOPO5 at 405 x 405.
TEST(Tohoku, SiftSourceMatchesGeoClaw) {
  Scenario scenario = tohoku_example();
  scenario.source.smoothing = 0;
  const auto peaks = Simulator(scenario, 1).run(1, {}).peaks;
  EXPECT_NEAR(peaks[0].time, 1785.1, 20);
  EXPECT_NEAR(peaks[1].time, 5260.6, 20);
  EXPECT_NEAR(peaks[0].height / 2.0091, 1, 0.03);
  EXPECT_NEAR(peaks[1].height / 0.3963, 1, 0.03);
}

TEST(Tohoku, FloatGivesThePeaksOfDouble) {
  Scenario scenario = tohoku_example();
  scenario.levels = {{{405, 405}, Precision::float32}, {{405, 405}, Precision::float64}};
  const Simulator simulator(scenario, 1);
  const auto rough = simulator.run(0, {12e3, -31e3}).peaks, exact = simulator.run(1, {12e3, -31e3}).peaks;
  for (int gauge = 0; gauge < 2; ++gauge) {
    EXPECT_NE(rough[gauge].height, exact[gauge].height);
    EXPECT_NEAR(rough[gauge].time, exact[gauge].time, 1);
    EXPECT_NEAR(rough[gauge].height / exact[gauge].height, 1, 0.002);
  }
}

// A step of this level lasts 40 s, and one of these shifts moves the peaks by about 4 s.
TEST(Tohoku, PeaksMoveSmoothlyWithTheShift) {
  Vectors outputs;
  for (int km = 0; km <= 15; ++km) outputs.push_back(example_model().evaluate({{1e3 * km, 0}}, coarse)[0]);
  for (std::size_t k = 1; k + 1 < outputs.size(); ++k) {
    const auto bend = [&](int i) {
      return std::abs(outputs[k + 1][i] - 2 * outputs[k][i] + outputs[k - 1][i]);
    };
    for (const int gauge : {0, 1}) {
      EXPECT_LT(outputs[k][gauge], outputs[k - 1][gauge]);
      EXPECT_LT(60 * bend(gauge), 2);
      EXPECT_LT(bend(2 + gauge) / outputs[k][2 + gauge], 2e-3);
    }
  }
}

TEST(ForwardModel, ReturnsMinutesThenMetres) {
  EXPECT_EQ(example_model().output_sizes({}), Sizes{4});
  using ::testing::DoubleNear;
  EXPECT_THAT(example_model().evaluate({{0, 0}}, Json::Object{})[0],
              ::testing::ElementsAre(DoubleNear(30, 1), DoubleNear(88, 1), DoubleNear(1.9, 0.2),
                                     DoubleNear(0.4, 0.1)));
}

TEST(ForwardModel, GivesNanWhereThereIsNoPeak) {
  for (const double far : {5e6, -1e300}) {
    EXPECT_THAT(example_model().evaluate({{far, 0}}, coarse)[0], ::testing::Each(::testing::IsNan()));
  }
}

TEST(ForwardModel, RefusesBadCalls) {
  const auto call = [](Vectors inputs, const char* config) {
    return [inputs = std::move(inputs), config] { example_model().evaluate(inputs, Json::parse(config)); };
  };
  EXPECT_THAT(call({{0, NAN}}, "{}"), refuses_with("must be finite"));
  EXPECT_THAT(call({{0}}, "{}"), refuses_with("one shift"));
  EXPECT_THAT(call({{0, 0}}, R"({"level": 2})"), refuses_with("levels 0 to 1"));
  EXPECT_THAT(call({{0, 0}}, R"({"level": -1})"), refuses_with("no level -1"));
  EXPECT_THAT(call({{0, 0}}, R"({"level": 0.5})"), refuses_with("the config's level"));
  EXPECT_THAT(call({{0, 0}}, R"({"gauge": 21418})"), refuses_with("a gauge's name in quotes"));
  EXPECT_THAT(call({{0, 0}}, R"({"levle": 0})"), refuses_with("unknown config key \"levle\""));
}

}  // namespace
}  // namespace shoal::tsunami
