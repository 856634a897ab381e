#include <rapidcheck.h>

#include "campaign/lab.hpp"

namespace shoal::campaign {
namespace {

TEST(Sweep, AddsOnlyWhatIsMissing) {
  Lab lab;
  EXPECT_EQ(lab(sweep, R"({"ranges": {"n": "1,2", "x": "1,1.0,-0.0,0"}, "runs": 2})").at("new_runs"),
            Json(8));
  EXPECT_EQ(lab.column("p.n", R"("mean": true)"), "[1, 1, 2, 2]"_json);
  const Json again = lab(sweep, R"({"values": {"x": [1, 0.3, 0.30000000000000004, 0.3, 1]}, "runs": 3})");
  EXPECT_EQ(again.at("new_sets"), Json(2));
  EXPECT_EQ(again.at("new_runs"), Json(7));
  EXPECT_THAT(again.at("sets").array(), SizeIs(3));
  EXPECT_EQ(lab.count("created"), 15);
}

TEST(Sweep, ThatIsWrongOrDryLeavesNothing) {
  Lab lab;
  EXPECT_THAT([&] { lab(sweep, R"({"ranges": {"y": "1"}})"); }, refuses_with("unknown parameter \"y\""));
  EXPECT_THAT([&] { lab(sweep, R"({"points": [{"n": 1}, {"n": 0.5}]})"); }, refuses_with("point 2: n"));
  EXPECT_THAT([&] { lab(sweep, R"({"run": 2})"); }, refuses_with("\"runs\""));
  EXPECT_THAT([&] { lab(sweep, R"({"mpi_procs": 2})"); }, refuses_with("support_mpi"));
  EXPECT_THAT([&] { lab(sweep, R"({"ranges": {"x": "1:2000", "n": "1:2000"}})"); }, refuses_with("at most"));
  EXPECT_EQ(lab(sweep, R"({"runs": 4, "dry_run": true})").at("new_runs"), Json(4));
  EXPECT_EQ(lab.count("total"), 0);
  EXPECT_THAT(lab(list_sets).at("items").array(), IsEmpty());
}

TEST(Sweep, GivesEachRunASeedOfItsOwnUnlessAsked) {
  Lab lab;
  lab(sweep, R"({"runs": 2})");
  const Json ids = lab.column("run_id"), seeds = lab.column("seed");
  EXPECT_EQ(seeds, Json(Json::Array{seed_from(ids.array()[0].string()), seed_from(ids.array()[1].string())}));

  lab(sweep, R"({"ranges": {"x": "1"}, "runs": 2, "same_seeds": true})");
  lab(sweep, R"({"ranges": {"x": "1,2"}, "runs": 3, "same_seeds": true})");
  EXPECT_EQ(lab.column("seed", R"("where": "x=1")"), lab.column("seed", R"("where": "x=2")"));

  lab(sweep, R"({"ranges": {"x": "3"}, "seeds": "2,4"})");
  lab.edit(Definition::simulator, "sim", R"({"sequential_seed": true})");
  lab(sweep, R"({"ranges": {"x": "3"}, "runs": 5})");
  EXPECT_EQ(lab.column("seed", R"("where": "x=3")"), "[2, 4, 1, 3, 5]"_json);
}

TEST(Jobs, GetTheirParametersInEitherStyle) {
  Lab lab;
  lab(sweep, R"({"fixed": {"n": 2, "x": 3}, "seeds": [7, 8]})");
  const jobs::Job first = lab.claim(1).at(0);
  EXPECT_EQ(first.input_json, R"({"x":3.0,"n":2,"_seed":7})");
  EXPECT_THAT(first.arguments, IsEmpty());
  lab.edit(Definition::simulator, "sim", R"({"support_input_json": false})");
  const jobs::Job second = lab.claim().at(0);
  EXPECT_THAT(second.arguments, ElementsAre("3.0", "2", "8"));
  EXPECT_FALSE(second.input_json);
}

TEST(Jobs, KeepTheRecordOfHowTheyWereMade) {
  Lab lab;
  lab.edit(Definition::simulator, "sim", R"({"support_input_json": false})");
  const jobs::Job run = lab.complete(R"({"seeds": 5})", {"1"}).at(0);
  lab.edit(Definition::simulator, "sim",
           R"({"name": "renamed", "command": "./other", "parameter_definitions": [
    {"key": "x", "type": "Float"}, {"key": "n", "type": "Integer"}, {"key": "s", "type": "String", "default": "new"}]})");
  lab.reopen();

  const Json shown = lab.show(run.id);
  EXPECT_EQ(shown.at("command"), Json("./sim 0.0 1 5"));
  EXPECT_EQ(shown.at("parameters"), R"({"x": 0.0, "n": 1, "s": "new"})"_json);
  EXPECT_EQ(shown.at("directory").string(), run.directory);
  EXPECT_EQ(lab(sweep, R"({"fixed": {"x": 0, "n": 1}})").at("new_sets"), Json(0));
  EXPECT_EQ(Json::parse(read_file(run.directory.parent_path() / "_parameters.json", 1000)),
            R"({"x": 0.0, "n": 1})"_json);
}

TEST(Jobs, GoByPriorityAndThenByAge) {
  Lab lab;
  lab(sweep, R"({"fixed": {"n": 1}, "priority": "low"})");
  lab(sweep, R"({"fixed": {"n": 2}, "time_limit": "2h"})");
  lab(sweep, R"({"fixed": {"n": 3}})");
  lab(sweep, R"({"fixed": {"n": 4}, "priority": 2})");
  lab(edit_jobs, R"({"where": "n=4", "priority": "high"})");
  for (const int n : {4, 2, 3, 1})
    EXPECT_EQ(lab.show(lab.claim().at(0).id).at("parameters").at("n"), Json(n));
}

TEST(Jobs, OfAGroupGoToAnyEnabledMemberWithItsOwnParameters) {
  Lab lab;
  lab.add(Definition::host,
          R"({"name": "big", "ssh": "", "scheduler": "slurm", "host_parameters": {"account": "a"}})");
  lab.add(Definition::group, R"({"name": "both", "hosts": ["localhost", "big"]})");
  EXPECT_THAT([&] { lab(sweep, R"({"host": "both", "host_parameters": {"partiton": "p"}})"); },
              refuses_with("partiton"));
  lab(sweep, R"({"host": "both", "runs": 3, "host_parameters": {"partition": "p"}})");

  const Json there = lab.show(lab.claim(1, "big").at(0).id);
  EXPECT_EQ(there.at("host"), Json("big"));
  EXPECT_EQ(there.at("host_parameters").at("account"), Json("a"));
  EXPECT_EQ(there.at("host_parameters").at("partition"), Json("p"));
  EXPECT_THAT(lab.show(lab.claim(1).at(0).id).at("host_parameters").object(), IsEmpty());
  lab.edit(Definition::host, "big", R"({"status": "disabled"})");
  EXPECT_THAT(lab.claim(1, "big"), IsEmpty());
  lab.edit(Definition::host, "localhost", R"({"max_num_jobs": 0})");
  EXPECT_THAT(lab(status).at("troubles").dump(), HasSubstr("1 jobs of sim wait for both"));
}

TEST(Definitions, RefuseWhatWouldSpoilStoredResults) {
  Lab lab;
  lab.add(Definition::host, R"({"name": "far", "max_omp_threads": 4})");
  lab.edit(Definition::simulator, "sim", R"({"executable_on": ["far"], "support_omp": true})");
  EXPECT_THAT([&] { lab(sweep, R"({"host": "localhost"})"); }, refuses_with("executable_on"));
  EXPECT_THAT([&] { lab(sweep, R"({"omp_threads": 5})"); }, refuses_with("at most 4"));
  lab(sweep);
  EXPECT_THAT(
      [&] {
        lab.edit(Definition::simulator, "sim",
                 R"({"parameter_definitions": [{"key": "n", "type": "Integer"}]})");
      },
      refuses_with("x must keep"));
  EXPECT_THAT([&] { lab.remove(Definition::host, "far"); }, refuses_with("have not ended"));
  lab.claim(1, "far");
  EXPECT_THAT([&] { lab.edit(Definition::host, "far", R"({"work_base_dir": "elsewhere"})"); },
              refuses_with("holds jobs"));
  EXPECT_THAT([&] { lab.add(Definition::group, R"({"name": "far", "hosts": "far"})"); },
              refuses_with("taken"));
}

TEST(Definitions, CanBeAddedAgainAsTheyAreShown) {
  Lab lab;
  const Json added =
      lab.add(Definition::simulator, R"({"name": "all", "command": "a\r\nb", "parameter_definitions": [
    {"key": "o", "type": "object", "default": "\"text\""}, {"key": "c", "type": "Selection", "options": "u\r\nv"}]})");
  EXPECT_EQ(added.at("command"), Json("a\nb"));
  lab.reopen();
  EXPECT_EQ(lab.add(Definition::simulator, added.dump()), added);
  EXPECT_EQ(lab.column("p.c", R"("simulator": "all", "sets": )" +
                                  lab(sweep, R"({"simulator": "all"})").at("sets").dump()),
            R"(["u"])"_json);
}

TEST(Lists, GiveEveryItemOnceWhateverThePageSize) {
  Lab lab;
  lab(sweep, R"({"ranges": {"n": "1:40"}, "runs": 3})");
  lab(remove_jobs, R"({"where": "n=2,17"})");
  EXPECT_TRUE(rc::check([&] {
    const int limit = *rc::gen::inRange(1, 9), first = *rc::gen::inRange(1, 20);
    const std::string where =
        fmt::format(R"("where": "n={},{},40")", first, first + *rc::gen::inRange(1, 20));
    Json::Array ids;
    Json next;
    do {
      const Json page =
          lab(list_jobs, fmt::format(R"({{{}, "limit": {}, "after": {}}})", where, limit, next.dump()));
      for (const Json& job : page.at("items").array()) ids.push_back(job.at("id"));
      next = page.at("next");
    } while (!next.is_null());
    RC_ASSERT(ids.size() >= 3U);
    RC_ASSERT(Json(ids).dump() == lab.column("run_id", where).dump());
  }));
  const Json next = lab(list_sets, R"({"limit": 39})").at("next");
  EXPECT_THAT(lab(list_sets, Json(Json::Object{{"after", next}}).dump()).at("items").array(), SizeIs(1));
}

}  // namespace
}  // namespace shoal::campaign
