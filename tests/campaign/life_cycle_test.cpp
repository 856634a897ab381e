#include <rapidcheck.h>

#include "campaign/lab.hpp"

namespace shoal::campaign {
namespace {

namespace fs = std::filesystem;

void add_analyzer(Lab& lab, const char* name, const char* type, const char* auto_run) {
  lab.add(Definition::analyzer,
          fmt::format(R"({{"name": "{}", "command": "./a", "type": "{}", "auto_run": "{}",
    "support_input_json": false, "parameter_definitions": [{{"key": "bins", "type": "Integer", "default": 10}}]}})",
                      name, type, auto_run));
}

std::int64_t analyses(Lab& lab) {
  return lab(status).at("analyses").at("total").integer();
}

TEST(Runs, StayWithTheirHostThroughARestart) {
  Lab lab;
  lab(sweep, R"({"runs": 3})");
  const std::vector<jobs::Job> runs = lab.claim();
  lab.finish(runs[0]);
  lab(cancel_jobs, fmt::format(R"({{"ids": "{}"}})", runs[2].id));
  lab.reopen();

  EXPECT_THAT(lab.claim(), IsEmpty());
  const jobs::Batch batch = lab.ledger().open_batches().at(0);
  ASSERT_THAT(batch.jobs, SizeIs(2));
  EXPECT_EQ(batch.jobs[0].input_json, runs[1].input_json);
  EXPECT_THAT(batch.withdrawn, ElementsAre(runs[2].id));
  EXPECT_EQ(lab(job_log, fmt::format(R"({{"id": "{}"}})", runs[1].id)).at("stdout"),
            Json("live _stdout.txt"));
}

TEST(Runs, HaveOneResultHoweverOftenItIsReported) {
  Lab lab;
  const jobs::Job run = lab.complete("{}", {"1"}).at(0);
  lab.finish(run, "2");
  lab.report(run, Event::lost);
  EXPECT_EQ(lab.column("r.result"), "[1]"_json);
  EXPECT_EQ(lab.count("finished"), 1);
}

TEST(Runs, ThatAreLostThreeTimesFail) {
  Lab lab;
  lab(sweep);
  for (int i = 0; i < 5; ++i) lab.report(lab.claim().at(0), Event::returned);
  for (int i = 0; i < 3; ++i) lab.report(lab.claim().at(0), Event::lost, {.fault = "the node failed"});
  EXPECT_EQ(lab.column("error", R"("provenance": true, "status": "failed")"), R"(["the node failed"])"_json);
}

TEST(Runs, ThatFinishWhileBeingCancelledKeepTheirResult) {
  Lab lab;
  lab(sweep, R"({"runs": 4})");
  const std::vector<jobs::Job> runs = lab.claim(3);
  EXPECT_EQ(lab(cancel_jobs).at("cancelled"), Json(4));
  EXPECT_THAT(lab.withdrawn(), SizeIs(3));
  lab.finish(runs[0], "1");
  lab.finish(runs[1], "{", {.fault = "it was stopped"});
  lab.report(runs[2], Event::returned);
  EXPECT_EQ(lab.column("status"), R"(["finished", "cancelled", "cancelled", "cancelled"])"_json);
}

TEST(Retry, KeepsTheSeedAndTheOldFiles) {
  Lab lab;
  const std::vector<jobs::Job> runs = lab.complete(R"({"runs": 2})", {"1", "{"});
  const Json seeds = lab.column("seed");
  EXPECT_EQ(lab(retry_jobs, R"({"time_limit": "1:00:30"})").at("retried"), Json(1));
  const jobs::Job again = lab.claim().at(0);
  EXPECT_EQ(lab.column("seed"), seeds);
  EXPECT_EQ(lab.show(again.id).at("time_limit"), Json(3630.0));
  EXPECT_EQ(lab.show(again.id).at("earlier_attempts"), Json(Json::Array{runs[1].directory.string()}));
  EXPECT_TRUE(fs::exists(runs[1].directory));
  lab(remove_jobs, fmt::format(R"({{"ids": "{}", "confirmed": true}})", again.id));
  EXPECT_FALSE(fs::exists(runs[1].directory));
  EXPECT_TRUE(fs::exists(runs[0].directory));
}

TEST(Redo, ReplacesRunsOfAnOldVersionAfterAsking) {
  Lab lab;
  lab.complete("{}", {"0"});
  EXPECT_THAT([&] { lab(redo_jobs, R"({"outdated": true})"); }, refuses_with("print_version_command"));
  EXPECT_THAT([&] { lab(remove_jobs, R"({"ids": null, "confirmed": true})"); }, refuses_with("null"));
  lab(remove_jobs, R"({"confirmed": true})");
  lab(sweep, R"({"runs": 2})");
  const std::vector<jobs::Job> runs = lab.claim();
  lab.finish(runs[1], "1", {.exit_code = 0, .version = "v1", .started_at = 1});
  lab.finish(runs[0], "2", {.exit_code = 0, .version = "v2", .started_at = 2});
  EXPECT_EQ(lab.column("versions", R"("mean": true)"), "[2]"_json);

  EXPECT_THROW(lab(redo_jobs, R"({"outdated": true})"), NeedsConfirmation);
  EXPECT_TRUE(fs::exists(runs[1].directory));
  EXPECT_EQ(lab(redo_jobs, R"({"outdated": true, "confirmed": true})").at("redone"), Json(1));
  EXPECT_EQ(lab.column("r.result"), "[2, null]"_json);
  lab.finish(lab.claim().at(0), "3");
  EXPECT_FALSE(fs::exists(runs[1].directory));
  EXPECT_TRUE(fs::exists(runs[0].directory));
}

TEST(Redo, KeepsTheOldFilesUntilAReplacementHasFinished) {
  Lab lab;
  add_analyzer(lab, "each", "on_run", "yes");
  const jobs::Job old = lab.complete("{}", {"1"}).at(0);
  const jobs::Job analysis = lab.claim().at(0);
  lab.finish(analysis);
  lab(redo_jobs, R"({"confirmed": true})");
  EXPECT_EQ(analyses(lab), 0);
  lab(cancel_jobs);
  lab(retry_jobs);
  const jobs::Job failed = lab.claim().at(0);
  lab.finish(failed, "{");
  lab.reopen();
  EXPECT_TRUE(fs::exists(old.directory / "_output.json"));
  EXPECT_TRUE(fs::exists(analysis.directory));
  EXPECT_EQ(lab.show(failed.id).at("earlier_attempts"), Json(Json::Array{old.directory.string()}));

  lab(retry_jobs);
  const jobs::Job last = lab.claim().at(0);
  lab.finish(last, "2");
  EXPECT_FALSE(fs::exists(old.directory));
  EXPECT_TRUE(fs::exists(failed.directory));
  EXPECT_EQ(lab.show(last.id).at("earlier_attempts"), Json(Json::Array{failed.directory.string()}));
}

TEST(Removal, AlsoErasesWhatARunningJobLeavesLater) {
  Lab lab;
  lab(sweep);
  const jobs::Job run = lab.claim().at(0);
  EXPECT_THROW(lab(remove_sets, R"({"all": true})"), NeedsConfirmation);
  EXPECT_THROW(lab.remove(Definition::simulator, "sim", false), NeedsConfirmation);
  lab.remove(Definition::simulator, "sim");
  EXPECT_THAT(lab.withdrawn(), ElementsAre(run.id));
  lab.finish(run);
  EXPECT_FALSE(fs::exists(run.directory.parent_path()));
  EXPECT_EQ(lab.count("total"), 0);
}

TEST(Analyzers, OfRunsGetOacisInputs) {
  Lab lab;
  add_analyzer(lab, "each", "on_run", "yes");
  const jobs::Job run = lab.complete(R"({"seeds": [5, 6]})", {"1"}).at(0);
  const jobs::Job analysis = lab.claim().at(0);  // Before the second run.
  EXPECT_EQ(analysis.input_json,
            R"({"analysis_parameters":{"bins":10},"simulation_parameters":{"x":0.0,"n":1,"_seed":5}})");
  EXPECT_THAT(analysis.arguments, ElementsAre("10"));
  EXPECT_EQ(analysis.directory, run.directory / analysis.id);
  EXPECT_EQ(analysis.inputs.at(0).directory, run.directory);
  EXPECT_THAT(analysis.inputs.at(0).left_out, ElementsAre(analysis.id));

  EXPECT_EQ(lab(analyze, R"({"analyzer": "each", "ranges": {"bins": "10,20"}})").at("new_analyses"), Json(1));
  EXPECT_EQ(lab.column("a.bins", R"("analyzer": "each", "mean": true)"), "[10, 20]"_json);
  lab(remove_jobs, R"({"status": "finished", "confirmed": true})");
  EXPECT_EQ(analyses(lab), 0);
}

TEST(Analyzers, OfFirstRunsSkipFailuresAndLaterRuns) {
  Lab lab;
  add_analyzer(lab, "first", "on_run", "first_run_only");
  const std::vector<jobs::Job> runs = lab.complete(R"({"runs": 3})", {"{", "1", "2"});
  EXPECT_EQ(lab.column("run_id", R"("analyzer": "first")"), Json(Json::Array{runs[1].id}));
}

TEST(Analyzers, OfSetsRunAgainWhenTheRunsChange) {
  Lab lab;
  add_analyzer(lab, "whole", "on_parameter_set", "yes");
  const jobs::Job first = lab.complete(R"({"runs": 2})", {"1"}).at(0);
  EXPECT_EQ(analyses(lab), 0);
  lab.finish(lab.claim().at(0), "{");
  const jobs::Job analysis = lab.claim().at(0);
  EXPECT_EQ(Json::parse(*analysis.input_json).at("run_ids"), Json(Json::Array{first.id}));
  EXPECT_EQ(analysis.inputs.at(0).name, first.id);
  lab.finish(analysis, "1");
  EXPECT_EQ(lab(analyze, R"({"analyzer": "whole"})").at("new_analyses"), Json(0));

  lab.complete(R"({"runs": 3})", {"3"});
  lab.finish(lab.claim().at(0), "2");
  EXPECT_EQ(analyses(lab), 2);
  EXPECT_EQ(lab.column("r.result", R"("analyzer": "whole")"), "[2]"_json);

  lab(remove_jobs, fmt::format(R"({{"ids": "{}", "confirmed": true}})", first.id));
  lab.finish(lab.claim().at(0), "1");
  EXPECT_EQ(lab.column("stale", R"("analyzer": "whole")"), "[0]"_json);
  lab(remove_jobs, R"({"confirmed": true})");
  EXPECT_EQ(lab.column("stale", R"("analyzer": "whole")"), "[1]"_json);
}

TEST(Watches, AndTalliesAgreeWithTheRowsWhateverHappens) {
  Lab lab;
  add_analyzer(lab, "each", "on_run", "yes");
  const std::string watch = lab(add_watch).dump();
  std::vector<jobs::Job> out;
  EXPECT_TRUE(rc::check([&] {
    const auto pick = [](int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); };
    for (int step = 0; step < 3; ++step) {
      const std::string where = fmt::format(R"("where": "n={}")", pick(3));
      const int action = pick(16);
      if (action < 2)
        lab(sweep, fmt::format(R"({{"ranges": {{"n": "0:2"}}, "runs": 2, "priority": {}}})", pick(3)));
      if (action == 2) lab(cancel_jobs, '{' + where + '}');
      if (action == 3) lab(retry_jobs, '{' + where + '}');
      if (action == 4)
        lab(std::array{redo_jobs, remove_jobs, remove_sets}[pick(3)],
            '{' + where + R"(, "confirmed": true})");
      if (action >= 5 && action < 9) std::ranges::copy(lab.claim(3), std::back_inserter(out));
      if (action < 9 || out.empty()) continue;
      const auto job = out.begin() + pick(static_cast<int>(out.size()));
      const Event event = std::array{Event::started, Event::ended, Event::ended, Event::lost}[pick(4)];
      lab.report(*job, event, {.exit_code = pick(3) / 2});
      if (event != Event::started) out.erase(job);
    }
    const Json watched = lab(await_watch, watch);
    RC_ASSERT(watched.at("analyses").dump() == lab(status).at("analyses").dump());
    const Json runs = lab.column("status"), of_analyses = lab.column("status", R"("analyzer": "each")");
    for (const std::string_view name : status_names) {
      const Json state = std::string(name);
      RC_ASSERT(std::ranges::count(runs.array(), state) == lab.count(state.string().c_str()));
      RC_ASSERT(std::ranges::count(runs.array(), state) == watched.at("runs").at(name).integer());
      RC_ASSERT(std::ranges::count(of_analyses.array(), state) == watched.at("analyses").at(name).integer());
    }
  }));
}

TEST(Workspaces, KeepTheirJobsWhenMovedButNotWhenCopied) {
  Lab lab;
  lab.complete(R"({"runs": 3})", {"1"});
  lab.claim(1);
  lab.reopen("other");
  fs::rename(lab.folder() / "data", lab.folder() / "moved");
  lab.reopen("moved");
  EXPECT_EQ(lab.column("status"), R"(["finished", "submitted", "created"])"_json);
  lab.reopen("other");
  fs::copy(lab.folder() / "moved", lab.folder() / "copied", fs::copy_options::recursive);
  lab.reopen("copied");
  EXPECT_EQ(lab.column("status"), R"(["finished", "cancelled", "cancelled"])"_json);
  EXPECT_THAT(lab.ledger().open_batches(), IsEmpty());
}

TEST(Workspaces, TakeTheirSourceFoldersAlongOnlyIfTheProgramWentToo) {
  Lab lab;
  const fs::path top = fs::canonical(lab.folder());
  fs::create_directories(top / "project");
  std::ofstream(top / "project/sim.sh") << "true";
  lab.reopen("project/data");
  lab.add(Definition::simulator, fmt::format(R"({{"name": "sim", "command": "sh \"$SHOAL_SOURCE_DIR\"/sim.sh",
    "source_dir": "{}/project", "parameter_definitions": [{{"key": "x", "type": "Float"}}]}})",
                                             top.string()));
  const auto sources_of = [&](const char* name) {
    lab.reopen(name);
    fs::path sources = Snapshot(lab.workspace()).catalog().simulator("sim").program.source_dir;
    lab.reopen();
    return sources;
  };
  lab.reopen();
  fs::rename(top / "project", top / "moved");
  EXPECT_EQ(sources_of("moved/data"), top / "moved");
  fs::copy(top / "moved", top / "copied", fs::copy_options::recursive);
  EXPECT_EQ(sources_of("copied/data"), top / "copied");
  fs::create_directories(top / "disk");
  fs::rename(top / "moved/data", top / "disk/data");
  EXPECT_EQ(sources_of("disk/data"), top / "moved");
}

TEST(Backup, StillRestoresWhatWasRemovedBeforeItWasRepeated) {
  Lab lab;
  const std::vector<jobs::Job> runs = lab.complete(R"({"runs": 2})", {"1", "2"});
  const std::string request = Json(Json::Object{{"to", (lab.folder() / "copy").string()}}).dump();
  lab(back_up, request);
  EXPECT_TRUE(lab(back_up, request).at("earlier").is_null());
  lab(remove_sets, R"({"all": true, "confirmed": true})");
  restore(lab(back_up, request).at("earlier").string(), lab.folder() / "restored");
  lab.reopen("restored");
  EXPECT_EQ(lab.column("r.result"), "[1, 2]"_json);
  EXPECT_TRUE(fs::exists(fs::path(lab.show(runs[1].id).at("directory").string()) / "_output.json"));
}

TEST(Backup, RestoresWhatHadEndedAndTakesOverNoJob) {
  Lab lab;
  add_analyzer(lab, "each", "on_run", "no");
  lab.complete(R"({"runs": 3})", {"1"});
  const std::string request = Json(Json::Object{{"to", (lab.folder() / "copy").string()}}).dump();
  EXPECT_EQ(lab(back_up, request).at("files"), Json(2));
  const std::vector<jobs::Job> runs = lab.claim();
  lab.finish(runs[0], "2");
  EXPECT_EQ(lab(back_up, request).at("files"), Json(1));
  const Json seeds = lab.column("seed");

  EXPECT_THAT([&] { restore(lab.folder() / "copy", lab.folder() / "data"); }, refuses_with("not empty"));
  restore(lab.folder() / "copy", lab.folder() / "restored");
  lab.reopen("restored");
  EXPECT_EQ(lab.column("status"), R"(["finished", "finished", "cancelled"])"_json);
  EXPECT_EQ(read_file(fs::path(lab.show(runs[0].id).at("directory").string()) / "_output.json", 9), "2");
  EXPECT_THAT(lab.ledger().open_batches(), IsEmpty());
  EXPECT_EQ(lab(retry_jobs).at("retried"), Json(1));
  EXPECT_EQ(lab.column("seed"), seeds);
  EXPECT_THAT([&] { lab(back_up, request); }, refuses_with("another workspace"));
  EXPECT_THAT([&] { lab.reopen("copy"); }, refuses_with("is a backup"));
}

}  // namespace
}  // namespace shoal::campaign
