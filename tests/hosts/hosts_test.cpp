#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <future>

#include "hosts/queue.hpp"
#include "hosts/script.hpp"
#include "support/fixtures.hpp"

namespace shoal::hosts {
namespace {

using namespace std::chrono_literals;
using Phase = JobState::Phase;
using ::testing::HasSubstr;
using testing::TemporaryFolder;

TEST(Host, AnyTextReachesACommandAndComesBackByteForByte) {
  const auto host = make_host("");
  const auto echoed = [&](const std::string& text) { return host->output_of("printf %s " + word(text)); };
  for (const std::string text :
       {"", "$(false) `false` !! 'a' \"b\" \\n %0A %25 & *", "größe\n\n", "\1\1777"}) {
    EXPECT_EQ(echoed(text), text);
  }
  EXPECT_TRUE(rc::check([&](std::string text) {
    std::erase(text, '\0');
    RC_ASSERT(echoed(text) == text);
  }));
  EXPECT_THROW(word(std::string("a\0b", 3)), InputError);
}

TEST(Host, OutputErrorsAndStatusStayApartAndLeaveTheShellAsItWas) {
  const auto host = make_host("");
  const Outcome outcome = host->run("cat; x=1; echo out; echo err >&2; exit 3", 30s);
  EXPECT_EQ(std::tie(outcome.status, outcome.output, outcome.errors), std::tuple(3, "out\n", "err\n"));
  EXPECT_NE(host->run("echo 'unfinished", 30s).status, 0);
  EXPECT_EQ(host->output_of("echo \"[$x] $#\""), "[] 0\n");
}

TEST(Host, LongOutputsOfScriptsThatRunTogetherDoNotMix) {
  const auto host = make_host("");
  std::vector<std::future<std::string>> outputs;
  for (const char letter : {'a', 'b', 'c'}) {
    outputs.push_back(std::async(std::launch::async, [&host, letter] {
      return host->output_of(fmt::format("head -c 100000 /dev/zero | tr '\\0' {}", letter));
    }));
  }
  for (const char letter : {'a', 'b', 'c'})
    EXPECT_TRUE(outputs[letter - 'a'].get() == std::string(100'000, letter));
}

TEST(Host, ASlowScriptHoldsUpNoOtherAndTheWillComesLast) {
  const TemporaryFolder folder;
  const std::string cd = "cd " + word(folder.path().string()) + "; ";
  const auto host = make_host("");
  host->leave_will(cd + "cat done");
  EXPECT_THROW(host->run(cd + "until [[ -e go ]]; do sleep 0.01; done; sleep 0.1; echo late >done", 0s),
               Unreachable);
  host->output_of(cd + ": >go");
  EXPECT_EQ(host->close(30s).value().output, "late\n");
  EXPECT_THROW(host->run("true", 30s), Unreachable);
}

TEST(Host, ANameCannotPassForAnOptionOrACommand) {
  for (const char* name : {"-oProxyCommand=false", "a b", "a;b", "$(a)"})
    EXPECT_THROW(make_host(name), InputError);
}

TEST(Queue, JobsWithoutASchedulerAreSubmittedFollowedAndCancelled) {
  const TemporaryFolder folder;
  const auto host = make_host("");
  const auto scheduler = make_direct();
  Queue queue(*host, *scheduler, folder.path());
  host->leave_will(queue.cancel_all_script());
  const std::vector<JobId> jobs = queue.submit({.script = "echo $task $cpus; exec sleep 60",
                                                .tasks = 2,
                                                .directory = folder.path(),
                                                .log_folder = "the logs",
                                                .cpus = 3});
  const std::string logs = "cat " + word((folder.path() / "the logs").string()) + "/* 2>/dev/null | sort";
  while (host->output_of(logs).size() < 8) continue;
  EXPECT_EQ(host->output_of(logs), "1 3\n2 3\n");

  queue.cancel({jobs[0]});
  while (queue.poll(jobs).at(jobs[0]).phase != Phase::ended) continue;
  EXPECT_EQ(queue.poll(jobs).at(jobs[1]).phase, Phase::running);
  const JobId successor = jobs[1] + "0";  // Another process under the same id.
  EXPECT_EQ(queue.poll({successor}).at(successor).phase, Phase::ended);
}

TEST(Slurm, StatesAndTimesAreReadAsSqueuePrintsThem) {
  const JobStates states = make_slurm()->states_in(
      "7_1|RUNNING|2-03:04:05|None\n7_2|RUNNING|0:59|None\n7_3|RUNNING|UNLIMITED|None\n"
      "7_4|PENDING|10:00|ReqNodeNotAvail, Reserved for maintenance\n7_5|TIMEOUT|INVALID|TimeLimit\n"
      "7_6|SUSPENDED|1:00:00|None\n7_7|SOMETHING_NEW|1:00|None\n7_8|PENDING|9:00:00|PartitionTimeLimit\n");
  EXPECT_THAT(states.at("7_8").detail, ::testing::HasSubstr("more time than the partition allows"));
  EXPECT_EQ(states.at("7_1").time_left, 51h + 4min + 5s);
  EXPECT_EQ(states.at("7_2").time_left, 59s);
  EXPECT_EQ(states.at("7_3").time_left, std::nullopt);
  EXPECT_EQ(states.at("7_4").detail, "ReqNodeNotAvail, Reserved for maintenance");
  EXPECT_EQ(states.at("7_5").phase, Phase::ended);
  for (const char* job : {"7_4", "7_6", "7_7"}) EXPECT_EQ(states.at(job).phase, Phase::waiting);
  EXPECT_THROW(make_slurm()->states_in("Please do not poll so often\n"), Error);
}

TEST(Slurm, JobsOnAnotherClusterAreSoughtThere) {
  const auto slurm = make_slurm();
  const std::vector<JobId> jobs = slurm->jobs_in("7;other\n", 2);
  EXPECT_THAT(jobs, ::testing::ElementsAre("7_1;other", "7_2;other"));
  EXPECT_THAT(slurm->poll_script(jobs), HasSubstr("--clusters=other"));
  EXPECT_EQ(make_host("")->output_of(fmt::format("scancel() {{ echo \"$*\"; }}; set -- {} 8; {}",
                                                 word(jobs[0]), slurm->cancel_script())),
            "--quiet --clusters=other 7_1\n--quiet 8\n");
}

TEST(Slurm, OnlyOptionsThatWouldLoseTheArrayAreRefused) {
  for (const char* option : {"--array=1-3", "-a1", "--wait", "--wrap=x"})
    EXPECT_THROW(make_slurm()->check({option}), InputError);
  EXPECT_NO_THROW(make_slurm()->check({"--wait-all-nodes=1", "-A", "physics", "--account=a"}));
}

}  // namespace
}  // namespace shoal::hosts
