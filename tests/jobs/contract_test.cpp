#include <rapidcheck.h>

#include "core/json.hpp"
#include "hosts/host.hpp"
#include "jobs/rig.hpp"

namespace shoal::jobs {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

std::vector<std::string> files_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(names);
  return names;
}

TEST(CommandLine, LeavesPlainArgumentsReadable) {
  EXPECT_EQ(command_line({"~/sim;\n"}, {"1.0e-05", "-3", "a b", ""}), "~/sim 1.0e-05 -3 $'a b' $''");
  EXPECT_EQ(command_line({"find -exec ls {} \\;"}, {}), "find -exec ls {} \\;");
}

TEST(CommandLine, GivesBashAnyArgumentUnchanged) {
  const auto bash = hosts::make_host("");
  EXPECT_TRUE(rc::check([&](std::string text) {
    std::erase(text, '\0');
    RC_ASSERT(bash->output_of(command_line({"printf '[%s]'"}, {text, "x"})) == '[' + text + "][x]");
  }));
}

using Contract = EachPlace;
INSTANTIATE_TEST_SUITE_P(, Contract, ::testing::Bool(), place_name);

TEST_P(Contract, ARunLeavesItsRecordsBesideItsFiles) {
  const double before = static_cast<double>(time(nullptr));
  const Ending end = run({.command = "ls >seen; echo out; echo err >&2; sleep 0.1; exit 3",
                          .version_command = "cd /; echo v1; false"},
                         job("a"));
  EXPECT_EQ(end.exit_code, 3);
  EXPECT_EQ(end.fault, "");
  EXPECT_EQ(end.version, "v1");
  EXPECT_GE(end.real_seconds, 0.1);
  EXPECT_LT(end.cpu_seconds, end.real_seconds);
  EXPECT_GE(end.started_at, before - 1);
  EXPECT_LE(end.finished_at, time(nullptr));
  EXPECT_EQ(text_of(result("a") / "seen"), "_stderr.txt\n_stdout.txt\n_version.txt\nseen\n");
  EXPECT_EQ(text_of(result("a") / "_stdout.txt"), "out\n");
  EXPECT_EQ(text_of(result("a") / "_stderr.txt"), "err\n");
  EXPECT_THAT(text_of(result("a") / "_time.txt"), MatchesRegex("real [0-9.]+\nuser [0-9.]+\nsys [0-9.]+\n"));
  const Json status = Json::parse(text_of(result("a") / "_status.json"));
  EXPECT_EQ(status.at("hostname").string(), end.hostname);
  EXPECT_THAT(status.at("finished_at").string(),
              MatchesRegex("[A-Z][a-z]{2}, [0-9]{2} [A-Z][a-z]{2} [0-9]{4} [0-9:]{8} [-+][0-9]{4}"));
  EXPECT_FALSE(fs::exists(at("work 'dir'/a")));
}

TEST_P(Contract, ArgumentsAndInputArriveByteForByte) {
  Job odd = job("a", {"a b", "'\"", "$(touch x)", "one\ntwo\n", "é\xff\x01", "*", ""});
  odd.input_json = "{\"s\": \"\\u00e9 $x\"}";
  EXPECT_EQ(run({"cp _input.json copy; printf '<%s>'"}, odd).exit_code, 0);
  EXPECT_EQ(text_of(result("a") / "_stdout.txt"), "<a b><'\"><$(touch x)><one\ntwo\n><é\xff\x01><*><>");
  EXPECT_EQ(text_of(result("a") / "copy"), odd.input_json);
}

TEST_P(Contract, HooksComeInOrderAndOnlyTheJobSeesItsVariables) {
  host.setup = "export FROM_SETUP=yes; cd /; set -eu; unset LC_ALL";
  run({.command = "echo $OACIS_JOB_ID $OACIS_IS_MPI_JOB $OACIS_MPI_PROCS $OACIS_OMP_THREADS $OMP_NUM_THREADS "
                  "$FROM_SETUP $LC_ALL $(<made)",
       .pre_process = "echo \"there $1 [$OACIS_JOB_ID]\"; echo there >>made",
       .local_pre_process = "#!/bin/sh\necho \"here $1 [$OACIS_JOB_ID]\"; echo here >made",
       .is_mpi = true},
      job("a", {"x y"}), {.mpi_procs = 3, .omp_threads = 2});
  EXPECT_EQ(text_of(result("a") / "_stdout.txt"),
            "here x y []\nthere x y []\na true 3 2 2 yes C here there x y\n");
  EXPECT_FALSE(fs::exists(result("a") / "_lpreprocess.sh"));
}

TEST_P(Contract, AFailedHookFailsItsJobUnrun) {
  EXPECT_THAT(run({.command = sign, .pre_process = "echo why >&2; exit 4"}, job("a")).fault,
              HasSubstr("pre-process script ended with status 4"));
  EXPECT_THAT(run({.command = sign, .local_pre_process = "echo how >&2; exit 5"}, job("b")).fault,
              HasSubstr("local pre-process script exited with status 5"));
  EXPECT_EQ(text_of(result("a") / "_stderr.txt"), "why\n");
  EXPECT_EQ(text_of(result("b") / "_stderr.txt"), "how\n");
  EXPECT_FALSE(fs::exists(at("ran")));
}

TEST_P(Contract, AnAnalysisGetsCopiesOfWhatItsGlobsPick) {
  for (const char* name : {"run/sub/deep", "run/whole", "run/analysis"}) fs::create_directories(at(name));
  for (const char* name :
       {"a.txt", "b.dat", "c.csv", ".d.txt", "sub/deep/e.txt", "sub/f.bin", "whole/.g", "analysis/h.txt"})
    folder.write(std::string("run/") + name, "data");
  Job analysis = job("a");
  analysis.is_analysis = true;
  analysis.inputs = {{at("run"), "r1", {"analysis"}}};
  run({.command = "cp -r _input copy; echo spoilt >_input/r1/a.txt",
       .files_to_copy = {"**/*.txt", "{b,x}.d?[s-u]", "whole", "../*"}},
      analysis);
  EXPECT_THAT(files_in(result("a") / "copy"),
              ElementsAre("r1/a.txt", "r1/b.dat", "r1/sub/deep/e.txt", "r1/whole/.g"));
  EXPECT_FALSE(fs::exists(result("a") / "_input"));
  EXPECT_EQ(text_of(at("run/a.txt")), "data");

  analysis = {"b", result("b"), {}, {}, true, {{at("run")}}};
  run({"false"}, analysis);
  EXPECT_TRUE(fs::exists(result("b") / "_input/sub/f.bin"));
  analysis = {"c", result("c"), {}, {}, true, {{at("gone")}}};
  EXPECT_THAT(run({"true"}, analysis).fault, HasSubstr("cannot read its input"));
  analysis = {"d", result("d"), {}, {}, true, {{at("run")}}};
  EXPECT_THAT(run({.command = "true", .files_to_copy = {"*.no"}}, analysis).fault,
              HasSubstr("(*.no) matches no file"));
}

TEST_P(Contract, AJobCannotHarmItsLane) {
  host.max_jobs = 1;
  EXPECT_EQ(run({"if then"}, job("a")).exit_code, 2);
  EXPECT_EQ(run({"kill -USR1 $$"}, job("b")).exit_code, 138);
  EXPECT_EQ(run({"kill -USR2 0"}, job("c")).exit_code, 140);
  EXPECT_EQ(run({"rm -r \"$PWD\""}, job("d")).exit_code, 0);
  EXPECT_EQ(
      run({"cat; mkfifo _version.txt; mkdir shut; touch shut/x; chmod 0 shut/x shut"}, job("e")).exit_code,
      0);
  fs::permissions(result("e") / "shut", fs::perms::owner_all);
  for (const char* id : {"a", "b", "c", "d", "e"}) EXPECT_EQ(ledger.record(id).losses, 0) << id;
}

TEST_P(Contract, TheLogOfARunningJobCanBeRead) {
  submit({fmt::format("echo 0123456789; {}; {}", sign, until_go)}, {job("a")});
  await("ran");
  EXPECT_EQ(runner->peek("a", "_stdout.txt", 4), "789\n");
  EXPECT_EQ(runner->peek("a", "missing", 4), "");
  EXPECT_TRUE(eventually([&] { return ledger.record("a").started; }));
  folder.write("go", "");
  finish();
}

TEST_F(Rig, ACommandMayBeAProgramABuiltinOrAFunctionOfTheSetup) {
  host.setup = "ls() { echo mine; }";
  EXPECT_EQ(run({"sh -c 'kill -USR1 $0' 0"}, job("program")).exit_code, 138);
  EXPECT_THAT(ending("program").fault, HasSubstr("signal 10 (User defined signal 1)"));
  EXPECT_EQ(run({"exit"}, job("builtin", {"7"})).exit_code, 7);
  EXPECT_EQ(run({"./missing"}, job("missing")).exit_code, 127);
  EXPECT_THAT(ending("missing").fault, HasSubstr("a program was not found"));
  run({"ls"}, job("function"));
  EXPECT_EQ(text_of(result("function") / "_stdout.txt"), "mine\n");
  run({"X=/a printenv X"}, job("variable"));
  EXPECT_EQ(text_of(result("variable") / "_stdout.txt"), "/a\n");
}

TEST_F(Rig, AFailedSetupFailsTheJobWithItsWords) {
  for (const std::string id : {"false", "exit"}) {
    host.setup = "echo no such module >&2; false; " + id;
    restart();
    EXPECT_THAT(run({sign}, job(id)).fault, HasSubstr("setup ended with status 1"));
    EXPECT_EQ(text_of(result(id) / "_stderr.txt"), "no such module\n");
  }
  EXPECT_FALSE(fs::exists(at("ran")));
}

TEST_F(Rig, AMountedFolderServesAsWell) {
  host.work_dir = at("work");
  host.mounted_work_dir = at("mount");
  EXPECT_EQ(run({"echo absent"}, job("a")).exit_code, 0);
  fs::create_directory_symlink(at("work"), at("mount"));
  EXPECT_EQ(run({"echo present"}, job("b")).exit_code, 0);
  EXPECT_EQ(text_of(result("a") / "_stdout.txt") + text_of(result("b") / "_stdout.txt"), "absent\npresent\n");
  EXPECT_FALSE(fs::exists(at("work/b")));
}

}  // namespace
}  // namespace shoal::jobs
