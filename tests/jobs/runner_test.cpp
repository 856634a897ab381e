#include <csignal>
#include <sstream>

#include "jobs/rig.hpp"

namespace shoal::jobs {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

std::vector<std::string> words_in(const fs::path& path) {
  std::istringstream text(text_of(path));
  return {std::istream_iterator<std::string>(text), {}};
}

bool lives(const std::string& pid) {
  const std::string stat = text_of("/proc/" + pid + "/stat");
  return !stat.empty() && stat.find(") Z ") == stat.npos;
}

// A child, one in a session of its own whose parent has gone, and one with an empty environment.
constexpr const char* family = R"sh(
sleep 60 & echo $! >pids
(setsid sleep 60 & echo $! >>pids)
setsid env -i sleep 60 & echo $! >>pids
cp pids $SHOAL_SOURCE_DIR/ran; wait)sh";

using Running = EachPlace;
INSTANTIATE_TEST_SUITE_P(, Running, ::testing::Bool(), place_name);

TEST_P(Running, CancellingEndsTheWholeTreeAndSparesTheRest) {
  host.max_jobs = 1;
  submit({family}, {job("a"), job("b")});
  await("ran");
  cancel("b");
  cancel("a");
  EXPECT_EQ(run({"true"}, job("c")).exit_code, 0);
  EXPECT_EQ(ending("a").fault, "it was cancelled");
  EXPECT_FALSE(fs::exists(result("b")));
  ASSERT_EQ(words_in(result("a") / "pids").size(), 3);
  for (const std::string& pid : words_in(result("a") / "pids")) EXPECT_FALSE(lives(pid));
}

TEST_P(Running, NoJobRunsTwiceWhereverTheRunnerIsReplaced) {
  submit({sign}, numbered("j", 150));

  for (int i = 0; i < 25 && !ledger.is_idle(); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(i * 37 % 60));
    if (i % 5 == 4) ledger.fail_next(1);
    restart();
  }
  finish();
  const std::vector<std::string> ran = words_in(at("ran"));
  EXPECT_EQ(ran.size(), 150);
  EXPECT_EQ(std::set(ran.begin(), ran.end()).size(), 150);
  for (const std::string& id : ran) EXPECT_EQ(ending(id).exit_code, 0) << id;
}

TEST_P(Running, JobsGoOnWithoutTheRunner) {
  submit({fmt::format("{}; {}; echo done >>$SHOAL_SOURCE_DIR/$OACIS_JOB_ID", sign, until_go)},
         numbered("j", 4));
  await("ran");
  runner.reset();
  folder.write("go", "");
  await("j3");
  restart();
  finish();
  EXPECT_EQ(words_in(at("ran")).size(), 4);
  EXPECT_EQ(ending("j3").exit_code, 0);
}

TEST_P(Running, AJobWhoseLaneIsKilledEndsAndRunsAfresh) {
  submit({"ls >>$SHOAL_SOURCE_DIR/seen; [[ -e $SHOAL_SOURCE_DIR/ran ]] && exit; touch half; read -r _ _ _ "
          "lane _ </proc/$BASHPID/stat\n"
          "sleep 60 & echo $lane $! >$SHOAL_SOURCE_DIR/ran; wait"},
         {job("a")});
  await("ran");
  const std::vector<std::string> pids = words_in(at("ran"));
  kill(std::stoi(pids.at(0)), SIGKILL);
  finish();
  EXPECT_FALSE(lives(pids.at(1)));
  EXPECT_EQ(ending("a").exit_code, 0);
  EXPECT_EQ(ledger.record("a").losses, 1);
  EXPECT_THAT(text_of(at("seen")), ::testing::Not(HasSubstr("half")));
}

TEST_F(Rig, ATimeLimitEndsEvenAJobThatIgnoresSignals) {
  const Ending end = run({fmt::format("trap '' TERM; {}", family)}, job("a"), {.time_limit = 1});
  EXPECT_EQ(end.fault, "it was stopped at its time limit of 1 s");
  EXPECT_EQ(end.exit_code, std::nullopt);
  EXPECT_GE(end.real_seconds, 1);
  for (const std::string& pid : words_in(result("a") / "pids")) EXPECT_FALSE(lives(pid));
}

TEST_F(Rig, WhatACommandLeavesRunningGetsAMomentAndIsThenEnded) {
  EXPECT_EQ(run({"sleep 60 & echo $! >pid; (sleep 0.2; echo late >file) &"}, job("a")).exit_code, 0);
  EXPECT_EQ(text_of(result("a") / "file"), "late\n");
  EXPECT_FALSE(lives(words_in(result("a") / "pid").at(0)));
  EXPECT_THAT(text_of(result("a") / "_stderr.txt"), HasSubstr("shoal ended 1 process"));
}

TEST_F(Rig, ALocalHookCanBeCancelled) {
  submit({.command = "true", .local_pre_process = fmt::format("echo >$SHOAL_SOURCE_DIR/ran; {}", until_go)},
         {job("a")});
  await("ran");
  cancel("a");
  finish();
  EXPECT_EQ(ending("a").fault, "it was cancelled");
}

TEST_F(Rig, UrgentJobsOvertakeThoseTheHostAlreadyHas) {
  host.max_jobs = 1;
  submit({fmt::format("{}; {}", sign, until_go)}, numbered("low", 3), {}, 4);
  await("ran");
  submit({sign}, numbered("high", 2), {}, 1);
  ASSERT_TRUE(
      eventually([&] { return std::distance(fs::directory_iterator(at("scratch/queue")), {}) == 2; }));
  folder.write("go", "");
  finish();
  EXPECT_EQ(text_of(at("ran")), "low0\nhigh0\nhigh1\nlow1\nlow2\n");
}

TEST_F(Rig, NoMoreRunAtOnceThanTheHostAndTheRequestAllow) {
  host.max_jobs = 3;
  const Program program{
      "cd $SHOAL_SOURCE_DIR; mkdir -p in; touch in/$OACIS_JOB_ID; ls in | wc -l >>counts; sleep 0.05; rm "
      "in/$OACIS_JOB_ID"};
  const auto most = [&] {
    finish();
    const std::string largest = std::ranges::max(words_in(at("counts")));
    fs::remove(at("counts"));
    return std::stoi(largest);
  };
  submit(program, numbered("a", 6), {.at_once = 1});
  EXPECT_EQ(most(), 1);
  submit(program, numbered("b", 8), {.at_once = 5});
  submit(program, numbered("c", 8));
  EXPECT_LE(most(), 3);
}

TEST_F(Rig, ANewLimitAppliesToJobsThatTheHostAlreadyHas) {
  host.max_jobs = 1;
  submit({fmt::format("{}; {}", sign, until_go)}, numbered("j", 2));
  await("ran");
  host.max_jobs = 2;
  restart();
  EXPECT_TRUE(eventually([&] { return text_of(at("ran")) == "j0\nj1\n"; }));
  folder.write("go", "");
  finish();
}

TEST_F(Rig, ANewSetupAppliesFromTheNextJobOn) {
  host.max_jobs = 1;
  host.setup = "flavour=old";
  const Program program{fmt::format("echo $flavour >>$SHOAL_SOURCE_DIR/ran; {}", until_go)};
  submit(program, {job("a")});
  await("ran");
  host.setup = "flavour=new";
  restart();
  submit(program, {job("b")});
  ASSERT_TRUE(
      eventually([&] { return std::distance(fs::directory_iterator(at("scratch/queue")), {}) == 2; }));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_EQ(text_of(at("ran")), "old\n");
  folder.write("go", "");
  finish();
  EXPECT_EQ(text_of(at("ran")), "old\nnew\n");
}

TEST_F(Rig, TwoRequestsForOneAtATimeRunSideBySide) {
  for (const char* id : {"a", "b"})
    submit({fmt::format("{}; {}", sign, until_go)}, {job(id)}, {.at_once = 1});
  EXPECT_TRUE(eventually([&] { return words_in(at("ran")).size() == 2; }));
  folder.write("go", "");
  finish();
}

TEST_F(Rig, AHostThatCannotTakeJobsSaysWhyAndFailsNone) {
  host.work_dir = folder.write("work", "a file") / "inside";
  submit({"true"}, {job("a")});
  EXPECT_TRUE(eventually([&] { return ledger.trouble().find("Not a directory") != std::string::npos; }));
  fs::remove(at("work"));
  finish();
  EXPECT_EQ(ending("a").exit_code, 0);
  EXPECT_TRUE(eventually([&] { return ledger.trouble().empty(); }));
}

}  // namespace
}  // namespace shoal::jobs
