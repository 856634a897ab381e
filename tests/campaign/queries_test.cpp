#include <rapidcheck.h>

#include <thread>

#include "campaign/lab.hpp"
#include "campaign/queries/ranking.hpp"

namespace shoal::campaign {
namespace {

/// The member at the end of `path`, of each item.
Json each(const Json& items, std::initializer_list<const char*> path) {
  Json::Array values;
  for (const Json& item : items.array()) {
    const Json* value = &item;
    for (const char* key : path) value = value ? value->find(key) : nullptr;
    values.push_back(value ? *value : Json());
  }
  return values;
}

class Queries : public ::testing::Test {
 protected:
  /// Sets (x, n): (1, 1), (1, 2), (2, 1) and (2, 2), with two runs each, of which the last still waits.
  void SetUp() override {
    lab(sweep, R"({"values": {"x": [1, 2], "n": [1, 2]}, "runs": 2})");
    runs = lab.claim();
    std::ranges::sort(runs, {}, &jobs::Job::directory);
    const std::array outputs{R"({"y": 4})",   R"({"y": 6})", R"({"y": 1.5})",
                             R"({"y": NaN})", R"({"y": 9})", "{}"};
    for (std::size_t i = 0; i < outputs.size(); ++i) lab.finish(runs[i], outputs[i], {.exit_code = 0});
    lab.finish(runs[6], R"({"y": 100})", {.exit_code = 1});
  }

  Json ys(const std::string& request) { return each(lab(list_jobs, request).at("items"), {"result", "y"}); }
  std::string set(int run) { return lab.show(runs[run].id).at("set_id").string(); }

  Lab lab;
  std::vector<jobs::Job> runs;
};

TEST_F(Queries, RunsSortEitherWayWithMissingValuesLast) {
  EXPECT_EQ(ys(R"({"sort": "r.y", "limit": 5})"), "[1.5, 4, 6, 9, 100]"_json);
  EXPECT_EQ(ys(R"({"sort": "-y", "limit": 2, "offset": 3})"), "[4, 1.5]"_json);
  EXPECT_EQ(ys(R"({"sort": "-p.x", "limit": 3})"), "[9, null, 100]"_json);
  EXPECT_EQ(ys(R"({"sort": "-status", "limit": 2})"), "[100, 4]"_json);
  const Json page = lab(list_jobs, R"({"sort": "y", "where": "y>2", "limit": 3})");
  EXPECT_EQ(page.at("total"), Json(4));
  EXPECT_EQ(ys(fmt::format(R"({{"sort": "y", "where": "y>2", "after": {}}})", page.at("next").dump())),
            "[100]"_json);
  EXPECT_THAT([&] { ys(R"({"sort": "r.z"})"); }, refuses_with("r.y"));
}

TEST_F(Queries, SetsAreSortedAndChosenByTheMeansOfFinishedRuns) {
  const Json items = lab(list_sets, R"({"sort": "-r.y", "means": "r.y", "where": "r.y>0"})").at("items");
  EXPECT_EQ(each(items, {"means", "r.y", "mean"}), "[9.0, 5.0]"_json);
  EXPECT_EQ(each(items, {"means", "r.y", "se"}), "[null, 1.0]"_json);
  EXPECT_EQ(each(items, {"means", "r.y", "missing"}), "[1, 0]"_json);
  EXPECT_EQ(each(lab(list_sets, fmt::format(R"({{"ids": "{}", "count": true}})", set(7))).at("items"),
                 {"counts", "failed"}),
            "[1]"_json);
}

TEST_F(Queries, APlotPoolsOrSlicesAndTellsWhatItLacks) {
  const Json pooled = lab(aggregate, R"({"by": "p.n", "values": "r.y"})");
  EXPECT_EQ(each(pooled.at("groups"), {"at"}), "[[1], [2]]"_json);
  EXPECT_EQ(each(pooled.at("groups"), {"sets"}), "[2, 2]"_json);
  EXPECT_EQ(each(pooled.at("groups"), {"values", "r.y", "n"}), "[3, 1]"_json);
  EXPECT_DOUBLE_EQ(each(pooled.at("groups"), {"values", "r.y", "mean"}).array()[0].number(), 19 / 3.0);
  EXPECT_EQ(pooled.at("missing"), R"({"r.y": 2})"_json);
  EXPECT_EQ(pooled.at("counts").at("failed"), Json(1));
  EXPECT_EQ(pooled.at("versions"), R"([{"version": null, "count": 6}])"_json);

  const Json slice = lab(aggregate, fmt::format(R"({{"by": "x", "values": "y", "through": "{}"}})", set(0)));
  EXPECT_EQ(each(slice.at("groups"), {"values", "y", "mean"}), "[5.0, 9.0]"_json);
  const Json sample = lab(aggregate, R"({"by": "set", "limit": 3})");
  EXPECT_THAT(sample.at("groups").array(), SizeIs(3));
  EXPECT_EQ(sample.at("total_groups"), Json(4));
  EXPECT_THAT([&] { lab(aggregate, R"({"by": "y"})"); }, refuses_with("not a parameter"));
}

TEST_F(Queries, AHistogramAccountsForEveryValue) {
  const Json bins = lab(histogram, R"({"value": "y", "low": 2, "high": 10, "bins": 2})");
  EXPECT_EQ(bins.at("edges"), "[2.0, 6.0, 10.0]"_json);
  EXPECT_EQ(bins.at("heights"), "[1, 2]"_json);
  EXPECT_EQ(bins.at("outside"), Json(1));
  EXPECT_EQ(lab(histogram, R"({"value": "y", "where": "y=4,6"})").at("heights"), "[1, 0, 1]"_json);
  EXPECT_EQ(lab(histogram, R"({"value": "y", "where": "y=9"})").at("heights"), "[1]"_json);
  EXPECT_EQ(lab(histogram, R"({"value": "y", "where": "y=0"})").at("heights"), "[]"_json);
}

TEST_F(Queries, AnalysesWithOtherParametersShareNoMean) {
  lab.add(Definition::analyzer, R"({"name": "fit", "simulator": "sim", "command": "./fit", "type": "on_run",
    "parameter_definitions": [{"key": "k", "type": "Integer", "default": 0}]})");
  for (const int k : {1, 2}) {
    lab(analyze, fmt::format(R"({{"analyzer": "fit", "fixed": {{"k": {}}}}})", k));
    for (const jobs::Job& job : lab.claim()) lab.finish(job, fmt::format(R"({{"z": {}}})", 10 * k));
  }
  const Json newest = lab(aggregate, R"({"analyzer": "fit", "values": "z"})");
  EXPECT_EQ(each(newest.at("groups"), {"values", "z", "mean"}), "[20.0]"_json);
  EXPECT_EQ(newest.at("other_analyses"), Json(6));
  const Json of_run = lab(list_jobs, fmt::format(R"({{"analyzer": "fit", "run": "{}"}})", runs[2].id));
  EXPECT_THAT(each(of_run.at("items"), {"run_id"}).array(), ElementsAre(runs[2].id, runs[2].id));
  EXPECT_EQ(lab(histogram, R"({"analyzer": "fit", "value": "z", "where": "k=1"})").at("mean"), Json(10.0));
}

TEST_F(Queries, ColumnsFollowNewSetsAndParameters) {
  EXPECT_EQ(each(lab(list_columns).at("parameters"), {"values"}), "[[1.0, 2.0], [1, 2]]"_json);
  lab(sweep, R"({"fixed": {"x": -1}, "runs": 0})");
  lab.edit(Definition::simulator, "sim",
           R"({"parameter_definitions": [{"key": "x", "type": "Float", "default": 0},
    {"key": "n", "type": "Integer", "default": 1}, {"key": "m", "type": "String", "default": "a"}]})");
  EXPECT_EQ(each(lab(list_columns).at("parameters"), {"values"}),
            R"([[-1.0, 1.0, 2.0], [1, 2], ["a"]])"_json);
  EXPECT_EQ(lab(list_sets, R"({"where": "m~^a", "count": true})").at("total"), Json(5));
}

TEST_F(Queries, ASavedFilterStaysAndWorksWhereverConditionsDo) {
  lab(save_filter, R"({"name": "high", "where": ["y>5", "x=1"]})");
  lab.reopen();
  EXPECT_EQ(lab(list_filters).at("items"), R"([{"name": "high", "where": ["y>5", "x=1"]}])"_json);
  EXPECT_EQ(lab.column("r.y", R"("filter": "high")"), "[6]"_json);
  EXPECT_THAT([&] { lab(save_filter, R"({"name": "typo", "where": "xx=1"})"); }, refuses_with("xx"));
  lab(remove_filter, R"({"name": "high"})");
  EXPECT_THROW(lab(remove_jobs, R"({"filter": "high", "confirmed": true})"), NotFound);
  EXPECT_THROW(lab(remove_jobs, R"({"filter": "", "confirmed": true})"), InputError);
}

TEST(Sheets, AResultPastTheUsualOnesIsFetchedWhenAskedFor) {
  Lab lab;
  std::string many;
  for (int i = 0; i < 30; ++i) many += fmt::format(R"("c{}": 0, )", i);
  lab.complete(R"({"runs": 2})", {"{" + many + R"("last": 2, "word": "b"})", R"({"last": 1, "word": "a"})"});
  for (const char* request : {R"({"sort": "last"})", R"({"sort": "word"})"})
    EXPECT_EQ(each(lab(list_jobs, request).at("items"), {"result", "last"}), "[1, 2]"_json);
}

TEST(Sheets, TheyAgreeWithTheDatabaseAfterAnyChanges) {
  Lab lab;
  int trials = 0;
  EXPECT_TRUE(rc::check([&] {
    const int x = *rc::gen::inRange(0, 6), n = *rc::gen::inRange(1, 4);
    const std::string near = fmt::format(R"("where": ["x={}", "n<={}"])", x, n);
    switch (*rc::gen::inRange(0, 7)) {
      case 0:
        lab(remove_sets, "{" + near + R"(, "confirmed": true})");
        break;
      case 1:
        lab(cancel_jobs, "{" + near + "}");
        break;
      case 2:
        lab(retry_jobs, "{" + near + "}");
        break;
      case 3:
        for (const jobs::Job& job : lab.claim(3)) {
          ++trials;
          lab.finish(job, fmt::format(R"({{"y": {}, "k{}": 1}})", trials % 5, trials % 3),
                     {.exit_code = trials % 2});
        }
        break;
      default:
        lab(sweep, fmt::format(R"({{"values": {{"x": [{}], "n": [1, 2, 3]}}, "runs": {}}})", x, n));
    }
    std::vector<std::string> choices{R"("limit": 9999)", near, R"("status": ["failed", "created"])"};
    if (trials > 0) choices.emplace_back(R"("where": "y>=2")");
    for (const std::string& choice : choices) {
      const std::string keys = choice == choices[0] ? "" : choice;
      const Json page =
          lab(list_jobs, "{" + (keys.empty() ? "" : keys + ", ") + R"("count": true, "limit": 9999})");
      RC_ASSERT(each(page.at("items"), {"id"}) == lab.column("run_id", keys));
    }
    RC_ASSERT(lab(list_sets, R"({"count": true})").at("items") == lab(list_sets).at("items"));
  }));
}

TEST(Sheets, TheyBeginAgainAfterMoreChangesThanTheJournalHolds) {
  Journal journal;
  journal.announce(std::vector<Touch>(3));
  journal.confirm();
  EXPECT_THAT(journal.since(0), ::testing::Optional(SizeIs(3)));
  journal.announce(std::vector<Touch>(Journal::capacity));
  EXPECT_EQ(journal.since(0), std::nullopt);
  EXPECT_THAT(journal.since(1), ::testing::Optional(SizeIs(Journal::capacity)));
}

TEST(Sheets, AListIsOfOneMomentWhileOthersWrite) {
  Lab lab;
  keep_queries_ready(lab.workspace());
  std::atomic<bool> is_done = false;
  const std::jthread writer([&] {
    for (int i = 0; i < 20; ++i) {
      lab(sweep, R"({"ranges": {"n": "1:5"}, "runs": 2})");
      lab(remove_sets, R"({"all": true, "confirmed": true})");
    }
    is_done = true;
  });
  while (!is_done)
    EXPECT_THAT(lab(list_jobs, R"({"sort": "n"})").at("items").array(),
                ::testing::AnyOf(IsEmpty(), SizeIs(10)));
}

TEST(Ranking, AWindowIsThatOfAFullSort) {
  EXPECT_TRUE(rc::check([] {
    Rows rows(*rc::gen::inRange(0, 5000));
    const Row stride = *rc::gen::element<Row>(1, 5002, 1237);
    for (Row i = 0; i < rows.size(); ++i) rows[i] = i * stride % 5003;
    const std::size_t offset = *rc::gen::inRange(0, 300), limit = *rc::gen::inRange(1, 50);
    const Rows window = ranked(rows, offset, limit, std::less{});
    std::ranges::sort(rows);
    rows.resize(std::min(rows.size(), offset + limit));
    rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(std::min(offset, rows.size())));
    RC_ASSERT(window == rows);
  }));
}

}  // namespace
}  // namespace shoal::campaign
