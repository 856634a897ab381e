#include <rapidcheck.h>

#include <cmath>
#include <set>

#include "campaign/grid_design.hpp"
#include "campaign/lab.hpp"

namespace shoal::campaign {
namespace {

std::string design(std::string_view kind, int samples, std::string_view ranges, int seed = 0) {
  return fmt::format(R"({{"design": "{}", "samples": {}, "design_seed": {}, "ranges": {{{}}}}})", kind,
                     samples, seed, ranges);
}

TEST(Design, PutsOnePointInEachSliceOfALogarithmicRange) {
  EXPECT_TRUE(rc::check([] {
    const char* kind = *rc::gen::element("lhs", "sobol");
    const Design drawn = Design::in(Fields(Json::parse(design(kind, 16, "", *rc::gen::inRange(0, 1000))),
                                           {"design", "samples", "design_seed", "ranges"}))
                             .value();
    const Span span({.key = "x"}, "1e-8:1e8:log");
    std::set<int> decades;
    drawn.for_each(
        1, [&](const Vector& point) { decades.insert(std::floor(std::log10(span.at(point[0]).number()))); });
    RC_ASSERT(decades.size() == 16U && *decades.begin() == -8 && *decades.rbegin() == 7);
  }));
}

TEST(Design, DrawsWholeNumbersAndOptionsEvenlyWithBothEnds) {
  Lab lab;
  lab.edit(Definition::simulator, "sim", R"({"parameter_definitions": [{"key": "x", "type": "Float"},
    {"key": "n", "type": "Integer"}, {"key": "mode", "type": "Selection", "options": ["a", "b", "c"]}]})");
  lab(sweep, design("lhs", 12, R"("x": "0:1", "n": "-1:2", "mode": "a,c")"));
  for (const int n : {-1, 0, 1, 2}) EXPECT_EQ(std::ranges::count(lab.column("p.n").array(), Json(n)), 3);
  for (const char* mode : {"a", "c"})
    EXPECT_EQ(std::ranges::count(lab.column("p.mode").array(), Json(mode)), 6);
}

TEST(Design, RepeatingOrExtendingAddsOnlyWhatIsMissingInAnyOrderOfTheRanges) {
  for (const char* kind : {"sobol", "random"}) {
    Lab lab;
    lab(sweep, design(kind, 8, R"("x": "0:1", "n": "1:1000")"));
    EXPECT_EQ(lab(sweep, design(kind, 20, R"("n": "1:1000", "x": "0:1")")).at("new_runs"), Json(12));
    EXPECT_EQ(lab(sweep, design(kind, 8, R"("x": "0:1", "n": "1:1000")", 1)).at("new_runs"), Json(8));
  }
}

TEST(Design, RefusesWhatCannotBeSampled) {
  Lab lab;
  for (const auto& [request, complaint] : {std::pair{design("lhs", 4, R"("x": "0:1:log")"), "above 0"},
                                           {design("lhs", 4, R"("x": "1:0")"), "low end"},
                                           {design("lhs", 4, R"("x": "1")"), "needs a range"},
                                           {R"({"ranges": {"x": "1:9:log"}})", "needs a design"},
                                           {R"({"samples": 4})", "need a design"}}) {
    EXPECT_THAT(([&, &text = request] { lab(sweep, text); }), refuses_with(complaint));
  }
}

/// Ends runs until none waits. They give y = 10 + x and 10 - x in turn, so that the sd is about x.
void run_out(Lab& lab) {
  std::map<double, double> signs;
  for (std::vector<jobs::Job> runs; !(runs = lab.claim()).empty();) {
    for (const jobs::Job& run : runs) {
      const double x = Json::parse(*run.input_json).at("x").number();
      signs[x] = signs[x] > 0 ? -1 : 1;
      lab.finish(run, fmt::format(R"({{"y": {}}})", 10 + signs[x] * x));
    }
  }
}

TEST(Aim, EachSetGetsAboutTheRunsThatItsSpreadNeedsAlsoAfterARestart) {
  Lab lab;
  const std::string request = R"({"values": {"x": [0, 1, 2]}, "target_se": {"y": "3%"}, "runs": 4})";
  lab(sweep, request);
  lab.reopen();
  run_out(lab);
  const Json runs = lab.column("runs", R"("mean": true)");
  EXPECT_EQ(runs.array().at(0), Json(4));
  EXPECT_NEAR(runs.array().at(1).number(), 1 / 0.09, 4);
  EXPECT_NEAR(runs.array().at(2).number(), 4 / 0.09, 5);
  EXPECT_EQ(lab(list_targets).at("met"), Json(3));
  EXPECT_EQ(lab(sweep, request).at("new_runs"), Json(0));
}

TEST(Aim, TheBudgetHoldsThroughRepeatsAndNamesTheSetsThatMissed) {
  Lab lab;
  const std::string request =
      R"({"values": {"x": [0, 5, 6]}, "target_se": {"y": 0.01}, "runs": 2, "budget": 25})";
  for (int repeat = 0; repeat < 2; ++repeat) {
    lab(sweep, request);
    run_out(lab);
  }
  EXPECT_EQ(lab.count("total"), 25);
  const Json missed = lab(list_targets).at("items");
  ASSERT_THAT(missed.array(), SizeIs(2));
  EXPECT_EQ(missed.array()[0].at("parameters").at("x").number(), 5);
  EXPECT_EQ(missed.array()[0].at("reason"), Json("the budget is spent"));
}

TEST(Aim, AWatchIsNotDoneBetweenRoundsAndCancellingEndsThem) {
  Lab lab;
  lab(sweep, R"({"target_se": {"y": 0.01}, "runs": 2})");
  const std::string watch = lab(add_watch).dump();
  for (int y = 0; const jobs::Job& run : lab.claim()) lab.finish(run, fmt::format(R"({{"y": {}}})", y++));
  EXPECT_EQ(lab(await_watch, watch).at("done"), Json(false));
  const std::vector<jobs::Job> second = lab.claim();
  lab(cancel_jobs);
  lab.finish(second.at(0), R"({"y": 7})");
  EXPECT_EQ(lab(await_watch, watch).at("done"), Json(true));
  EXPECT_EQ(lab(list_targets).at("items").array().at(0).at("reason"), Json("runs were cancelled"));
}

TEST(Aim, ASetWithoutTheResultGetsNoMoreRuns) {
  Lab lab;
  lab.complete(R"({"target_se": {"y": 0.01}, "runs": 2})", {R"({"z": 1})", R"({"z": 2})"});
  EXPECT_EQ(lab.count("total"), 2);
  EXPECT_EQ(lab(list_targets).at("missed"), Json(1));
  EXPECT_THAT([&] { lab(sweep, R"({"target_se": {"y": 0.01}})"); }, refuses_with("unknown numeric result"));
}

}  // namespace
}  // namespace shoal::campaign
