#include <rapidcheck.h>

#include <cmath>

#include "campaign/lab.hpp"

namespace shoal::campaign {
namespace {

std::string stored(const std::string& output) {
  Lab lab;
  return lab.show(lab.complete("{}", {output}).at(0).id).at("result").dump(Json::NonFinite::as_words);
}

TEST(Results, AreKeptWhole) {
  const std::string whole =
      R"({"a.b":1,"a":{"b":2.0,"c":{}},"$k":[1,{"x":NaN}],"<N>":-Infinity,"":null,"t":"é\n","big":9007199254740993})";
  EXPECT_EQ(stored(whole), whole);
  EXPECT_EQ(stored("{\"a\": 1, /* \" */ \"info\": nan, // why\n \"a\": {\"b\": inf}}"),
            R"({"a":{"b":Infinity},"info":NaN})");
  EXPECT_EQ(stored("\xEF\xBB\xBF[1, 2]"), R"({"result":[1,2]})");
  EXPECT_EQ(stored(""), R"({"result":null})");
  EXPECT_EQ(stored("{}"), "{}");
}

TEST(Results, ThatAreUnreadableFailTheRun) {
  Lab lab;
  const Json run = lab.show(lab.complete("{}", {R"({"a": 1.,})"}).at(0).id);
  EXPECT_EQ(run.at("status"), Json("failed"));
  EXPECT_EQ(run.at("exit_code"), Json(0));
  EXPECT_THAT(run.at("error").string(), HasSubstr("_output.json is unreadable: invalid JSON at byte"));
}

TEST(Export, HasTheKeysOfAllChosenRunsAndNoOthers) {
  Lab lab;
  lab.complete(R"({"ranges": {"n": "1:3"}, "seeds": 9})",
               {R"({"a": 1})", R"({"b": {"c": "=1+1"}, "l": [1, 2]})", R"({"z": 0})"});
  const std::string table = lab.table(R"({"where": "n<3"})");
  EXPECT_THAT(table, ::testing::MatchesRegex(
                         "run_id,status,seed,set_id,p.x,p.n,r.a,r.b.c,r.l\n"
                         "[0-9a-f]{24},finished,9,[0-9a-f]{24},0.0,1,1,,\n"
                         "[0-9a-f]{24},finished,9,[0-9a-f]{24},0.0,2,,\"'=1\\+1\",\"\\[1,2]\"\n"));
  EXPECT_EQ(lab.column("r.b.c"), R"([null, "=1+1", null])"_json);
  EXPECT_EQ(lab.column("host", R"("provenance": true, "columns": "z")"),
            R"(["localhost", "localhost", "localhost"])"_json);
}

TEST(Export, CountsFailedAndMissingValuesBesideTheMean) {
  Lab lab;
  lab.complete(R"({"runs": 7})", {R"({"e": 1000000001, "f": 1})", R"({"e": 1000000002, "f": NaN})",
                                  R"({"e": 1000000006.0})", R"({"e": "none"})", "{}"});
  lab.finish(lab.claim(1).at(0), R"({"e": 5})", {.exit_code = 1});

  const Json row = Json::parse(lab.table(R"({"mean": true, "format": "json"})")).array().at(0);
  for (const auto& [key, count] : std::map<std::string, int>{
           {"runs", 7}, {"finished", 5}, {"failed", 1}, {"n.e", 3}, {"missing.e", 2}, {"versions", 1}}) {
    EXPECT_EQ(row.at(key), Json(count)) << key;
  }
  EXPECT_EQ(row.at("r.e"), Json(1000000003.0));
  EXPECT_DOUBLE_EQ(row.at("stderr.e").number(), std::sqrt(7.0 / 3));
  EXPECT_TRUE(std::isnan(row.at("r.f").number()));
}

TEST(Conditions, NameParametersAndResultsWithAnyKeys) {
  Lab lab;
  lab.complete(R"({"ranges": {"n": "1:3"}})",
               {R"({"<N>": 5, "phase": "solid", "x": 1, "ok": true})",
                R"({"<N>": NaN, "phase": "gas", "x": 9007199254740993})", "{}"});
  const auto chosen = [&](const std::string& where) {
    return lab.column("p.n", "\"where\": " + where).dump();
  };
  EXPECT_EQ(chosen(R"("r.<N>>=5")"), "[1]");
  EXPECT_EQ(chosen(R"("<N> = nan")"), "[2]");
  EXPECT_EQ(chosen(R"("phase!=gas")"), "[1]");
  EXPECT_EQ(chosen(R"("phase~^[gl]")"), "[2]");
  EXPECT_EQ(chosen(R"("ok=true")"), "[1]");
  EXPECT_EQ(chosen(R"("x=0")"), "[1,2,3]");
  EXPECT_EQ(chosen(R"("r.x>9007199254740992")"), "[2]");
  EXPECT_EQ(chosen(R"(["exit_code=0", "n!=1,3"])"), "[2]");
  EXPECT_THAT([&] { chosen(R"("phas=gas")"); }, refuses_with("\"phase\""));
  EXPECT_THAT([&] { chosen(R"("n=>2")"); }, refuses_with("not a number"));
  EXPECT_THAT([&] { chosen(R"("n")"); }, refuses_with("expected a key"));
}

TEST(Conditions, AgreeWithCountingByHand) {
  Lab lab;
  std::vector<std::string> outputs;
  outputs.reserve(60);
  for (int i = 0; i < 60; ++i) outputs.push_back(fmt::format(R"({{"v": {}}})", i * 37 % 11));
  lab.complete(R"({"ranges": {"n": "0:29"}, "runs": 2})", outputs);
  EXPECT_TRUE(rc::check([&] {
    const int n = *rc::gen::inRange(0, 31), v = *rc::gen::inRange(0, 12);
    Json::Array expected;
    for (int i = 0; i < 60; ++i) {
      if (i / 2 >= n && i * 37 % 11 < v) expected.emplace_back(i / 2);
    }
    RC_ASSERT(lab.column("p.n", fmt::format(R"("where": ["n>={}", "v<{}"])", n, v)).dump() ==
              Json(expected).dump());
  }));
}

TEST(Export, ShowsOneMomentAndHoldsUpNoWork) {
  Lab lab;
  lab(sweep, R"({"runs": 6000})");
  std::size_t pieces = 0, lines = 0;
  export_results(lab.workspace(), Json::Object{}, [&](std::string_view piece) {
    if (pieces++ == 0) lab(remove_jobs);
    lines += std::ranges::count(piece, '\n');
  });
  EXPECT_GT(pieces, 1);
  EXPECT_EQ(lines, 6001);
  EXPECT_EQ(lab.count("total"), 0);
}

}  // namespace
}  // namespace shoal::campaign
