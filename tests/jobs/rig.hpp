#pragma once

#include <fstream>
#include <thread>

#include "jobs/memory_ledger.hpp"
#include "jobs/runner.hpp"
#include "support/fixtures.hpp"

namespace shoal::jobs {

template <class Condition>
bool eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

/// Empty if the file is missing.
inline std::string text_of(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A runner on this machine. Jobs find the test's folder in $SHOAL_SOURCE_DIR.
class Rig : public ::testing::Test {
 protected:
  void TearDown() override { runner.reset(); }

  std::filesystem::path at(const std::string& name) const { return folder.path() / name; }
  std::filesystem::path result(const std::string& job) const { return at("results/simulator/set") / job; }
  Job job(const std::string& id, std::vector<std::string> arguments = {}) const {
    return {id, result(id), std::move(arguments)};
  }
  std::vector<Job> numbered(const std::string& prefix, int count) const {
    std::vector<Job> jobs(count);
    for (int i = 0; i < count; ++i) jobs[i] = job(prefix + std::to_string(i));
    return jobs;
  }

  void restart() {
    runner.reset();
    runner = make_runner(host, ledger, at("scratch"));
  }
  void submit(Program program, std::vector<Job> jobs, const Resources& resources = {}, int rank = 0) {
    program.source_dir = folder.path();
    ledger.add(program, resources, std::move(jobs), rank);
    runner ? runner->wake() : restart();
  }
  void cancel(const std::string& id) {
    ledger.withdraw(id);
    runner->withdraw({id});
  }
  void finish() {
    ASSERT_TRUE(eventually([this] { return ledger.is_idle(); })) << ledger.trouble();
  }
  void await(const std::string& name) {
    ASSERT_TRUE(eventually([&] { return !text_of(at(name)).empty(); })) << ledger.trouble();
  }
  Ending ending(const std::string& id) {
    return ledger.record(id).ending.value_or(Ending{.fault = "it has not ended"});
  }
  Ending run(const Program& program, const Job& one, const Resources& resources = {}) {
    submit(program, {one}, resources);
    finish();
    return ending(one.id);
  }

  /// For bash: waits until the test makes the file `go`, or is over.
  static constexpr const char* until_go =
      "until [[ -e $SHOAL_SOURCE_DIR/go || ! -d $SHOAL_SOURCE_DIR ]]; do sleep 0.02; done";
  static constexpr const char* sign = "echo $OACIS_JOB_ID >>$SHOAL_SOURCE_DIR/ran";

  testing::TemporaryFolder folder;
  hosts::HostSpec host{.name = "here", .scheduler = "none", .max_jobs = 2};
  MemoryLedger ledger;
  std::unique_ptr<Runner> runner;
};

/// Each test runs with jobs in the result tree, and with jobs in a folder from which they are fetched.
class EachPlace : public Rig, public ::testing::WithParamInterface<bool> {
 protected:
  void SetUp() override { host.work_dir = GetParam() ? at("work 'dir'").string() : ""; }
};

inline std::string place_name(const ::testing::TestParamInfo<bool>& info) {
  return info.param ? "Apart" : "InPlace";
}

}  // namespace shoal::jobs
