#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "core/files.hpp"
#include "core/text.hpp"
#include "hosts/queue.hpp"
#include "hosts/script.hpp"
#include "hosts/survey.hpp"
#include "hosts/xsub.hpp"
#include "support/fixtures.hpp"

namespace shoal::hosts {
namespace {

using namespace std::chrono_literals;
using Phase = JobState::Phase;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::ThrowsMessage;

/// This machine, with stand-ins for a scheduler's commands.
class Site final : public Host {
 public:
  explicit Site(std::string_view scheduler)
      : scheduler_(make_scheduler(scheduler)), queue(*this, *scheduler_, path()) {}

  Outcome stream(std::string_view script, const Streams& streams, std::chrono::seconds patience) override {
    return here_->stream(fmt::format("PATH={}:$PATH\n{}", word(path()), script), streams, patience);
  }
  void leave_will(std::string /*script*/) override {}
  std::optional<Outcome> close(std::chrono::seconds /*patience*/) override { return {}; }

  std::string path() const { return folder_.path(); }
  void install(const std::string& name, const std::string& script) {
    output_of(fmt::format("printf %s {0} >{1}; chmod +x {1}",
                          word("#!/bin/bash\necho \"$*\" >>\"$0.calls\"\n" + script),
                          word(path() + '/' + name)));
  }
  void answer(const std::string& name, const std::string& output, const std::string& errors = "",
              int status = 0) {
    install(name, fmt::format("printf %s {}; printf %s {} >&2; exit {}", word(output), word(errors), status));
  }
  std::string calls(const std::string& name) const {
    return read_file(path() + '/' + name + ".calls", 1 << 20);
  }
  std::vector<JobId> submit(Submission submission) {
    submission.directory = path();
    return queue.submit(submission);
  }

 private:
  testing::TemporaryFolder folder_;
  std::unique_ptr<Host> here_ = make_host("");
  std::unique_ptr<Scheduler> scheduler_;

 public:
  Queue queue;
};

Submission large_job() {
  return {.cpus = 4,
          .name = "n",
          .mpi_procs = 2,
          .parameters = {{"queue", "long"},
                         {"partition", "long"},
                         {"account", ""},
                         {"walltime", "1-02:03:04"},
                         {"memory", "4G"},
                         {"options", "-x 'a b'"}}};
}

TEST(Parameters, QuotedOptionsComeBackAsTheyWere) {
  EXPECT_TRUE(rc::check([](std::vector<std::string> options) {
    std::string line;
    for (std::string& option : options) {
      std::erase(option, '\'');
      line += "  '" + option + '\'';
    }
    RC_ASSERT(free_options({{"options", line}}) == options);
  }));
  EXPECT_THAT(free_options({{"options", "-C a&b --comment=\"it's $(x)\""}}),
              ElementsAre("-C", "a&b", "--comment=it's $(x)"));
  EXPECT_THROW(free_options({{"options", "'a"}}), InputError);
}

TEST(Parameters, WhatIsEmptyIsLeftToTheSite) {
  for (const char* name : {"slurm", "pbs", "torque", "gridengine"}) {
    const auto scheduler = make_scheduler(name);
    Submission defaults;
    for (const HostParameter& each : parameters_of({.scheduler = name}))
      defaults.parameters[each.key] = each.default_value;
    EXPECT_EQ(scheduler->submit_script(defaults), scheduler->submit_script({}));
    EXPECT_EQ(scheduler->wall_time(defaults.parameters), std::nullopt);
    EXPECT_EQ(scheduler->wall_time(large_job().parameters), 26h + 3min + 4s);
    EXPECT_EQ(scheduler->pack_cores({{"cores", "48"}}), 48);
  }
}

TEST(Queue, EachSchedulerIsAskedForResourcesInItsOwnTerms) {
  const std::initializer_list<std::array<const char*, 3>> cases{
      {"slurm", "sbatch", "--cpus-per-task=4 --ntasks=2 --partition=long --time=26:03:04 --mem=4096M -x a b"},
      {"pbs", "qsub",
       "-q long -l walltime=26:03:04 -l select=2:ncpus=4:mpiprocs=1:ompthreads=4:mem=2048mb -x a b"},
      {"torque", "qsub", "-q long -l walltime=26:03:04 -l nodes=2:ppn=4 -l mem=4096mb -x a b"},
      {"gridengine", "qsub", "-q long -l h_rt=26:03:04 -l h_vmem=512M -x a b"}};
  for (const auto& [name, command, expected] : cases) {
    Site site(name);
    site.answer(command, "Your account has 12 hours left\n7\n");
    site.install("qconf", "[[ $1 == -spl ]] && echo mpi || echo 'allocation_rule $fill_up'");
    EXPECT_THAT(site.submit(large_job()), ElementsAre(::testing::StartsWith("7")));
    EXPECT_THAT(site.calls(command), HasSubstr(expected));
  }
}

TEST(Queue, ANameIsSubmittedOnceAndLeavesNothingWhenForgotten) {
  Site site("pbs");
  site.answer("qsub", "7.server\n");
  EXPECT_EQ(site.submit({.name = "n"}), site.submit({.name = "n"}));
  EXPECT_THAT(site.queue.find("n", 1), ElementsAre("7.server"));
  EXPECT_EQ(split(site.calls("qsub"), '\n').size(), 1);
  EXPECT_EQ(site.output_of(site.queue.forget_script("n") + "ls " + word(site.path())), "qsub\nqsub.calls\n");
}

TEST(Queue, AFailedSubmissionIsARefusalOnlyIfTheSchedulerHasNoSuchJob) {
  Site site("torque");
  site.answer("qsub", "", "qsub: submit error (Something new)\n", 1);
  site.answer("qselect", "", "qselect: cannot connect to server s (errno=111) Connection refused\n", 111);
  EXPECT_THROW(site.submit({.name = "n"}), Unreachable);
  EXPECT_THROW(site.queue.find("n", 1), Unreachable);

  site.answer("qselect", "");
  EXPECT_THAT(site.queue.find("n", 1), IsEmpty());
  EXPECT_THAT([&] { site.submit({.name = "n"}); },
              AllOf(ThrowsMessage<Error>(HasSubstr("Something new")), Not(::testing::Throws<Unreachable>())));

  site.answer("qselect", "7.server\n");
  EXPECT_THAT(site.submit({.name = "n"}), ElementsAre("7.server"));
}

TEST(Queue, ASubmissionUnderWayIsNotTakenForNone) {
  Site site("slurm");
  site.answer("squeue", "");
  site.install("sbatch", "until [[ -e go ]]; do sleep 0.01; done; echo 7");
  std::thread submitter([&] { site.submit({.name = "n"}); });
  while (!std::filesystem::exists(site.path() + "/sbatch.calls")) std::this_thread::sleep_for(5ms);
  EXPECT_THROW(site.queue.find("n", 1), Unreachable);
  write_file(site.path() + "/go", "");
  submitter.join();
  EXPECT_THAT(site.queue.find("n", 1), ElementsAre("7_1"));
}

TEST(Queue, ASchedulerThatIsAwayOrConfusedEndsNoJob) {
  const std::initializer_list<std::array<const char*, 3>> cases{{"slurm", "squeue", "7_1"},
                                                                {"pbs", "qstat", "7.server"},
                                                                {"torque", "qstat", "7.server"},
                                                                {"gridengine", "qstat", "7.1"},
                                                                {"xsub", "xstat", "7"}};
  for (const auto& [name, command, job] : cases) {
    SCOPED_TRACE(name);
    Site site(name);
    const std::vector<JobId> jobs{job};
    site.answer(command, "", "", 1);
    EXPECT_THROW(site.queue.poll(jobs), Unreachable);
    site.answer(command, "Please do not poll so often\n");
    EXPECT_THROW(site.queue.poll(jobs), Unreachable);
    site.answer(command, "", "cannot connect to server s (errno=111)\n");
    EXPECT_THAT([&] { site.queue.poll(jobs); }, ThrowsMessage<Unreachable>(HasSubstr("cannot connect")));
  }
}

// The stand-ins for PBS and Torque print what their qstat.c and qdel.c do.
TEST(Pbs, JobsAreReadFromTheFullListAndFromWhatQstatSaysOfThoseThatHaveGone) {
  Site site("pbs");
  site.answer("qstat",
              "Job Id: 1.pbs.example.org\n    Job_Name = shoal\n    resources_used.walltime = 00:10:00\n"
              "    job_state = R\n    Resource_List.walltime = 01:00:00\n    Variable_List = "
              "A=b,\n\tjob_state = F\n\n"
              "Job Id: 2.pbs\n    job_state = Q\n    comment = Not Running: Queue not started.\n\n"
              "Job Id: 3.pbs\n    job_state = M\n\n",
              "qstat: Unknown Job Id 4.pbs\n"
              "qstat: 5.pbs Job has finished, use -x or -H to obtain historical job information\n",
              35);
  const JobStates states = site.queue.poll({"1.pbs", "2.pbs", "3.pbs", "4.pbs", "5.pbs"});
  EXPECT_EQ(states.at("1.pbs").time_left, 50min);
  EXPECT_EQ(states.at("2.pbs").detail, "Not Running: Queue not started.");
  EXPECT_EQ(states.at("3.pbs").phase, Phase::waiting);
  for (const char* job : {"4.pbs", "5.pbs"}) EXPECT_EQ(states.at(job).phase, Phase::ended);
  EXPECT_THROW(site.queue.poll({"1.pbs", "44.pbs"}), Unreachable);
}

TEST(Torque, CompletedAndForgottenJobsHaveEnded) {
  Site site("torque");
  site.answer("qstat",
              "Job Id: 1.t\n    job_state = R\n    Walltime.Remaining = 90\n\n"
              "Job Id: 2.t\n    job_state = C\n    exit_status = 271\n\n",
              "qstat: Unknown Job Id Error 3.t\n", 153);
  const JobStates states = site.queue.poll({"1.t", "2.t", "3.t"});
  EXPECT_EQ(states.at("1.t").time_left, 90s);
  EXPECT_EQ(states.at("2.t").detail, "exit status 271");
  EXPECT_EQ(states.at("3.t").phase, Phase::ended);

  site.answer("qdel", "", "qdel: Request invalid for state of job 2.t\nqdel: nonexistent job id: 3.t\n", 153);
  EXPECT_NO_THROW(site.queue.cancel({"2.t", "3.t"}));
  site.answer("qdel", "", "qdel: cannot connect to server t (errno=111) Connection refused\n", 111);
  EXPECT_THROW(site.queue.cancel({"1.t"}), Unreachable);
}

TEST(Pbs, AJobStartsInItsDirectoryWithTheSubmittersEnvironmentAndTheNodesOwn) {
  Site site("pbs");
  site.install("qsub", "cd / && env -i PBS_JOBID=7.s NCPUS=3 TMPDIR=/node bash && echo 7.s");
  site.submit({.script = "echo $task $cpus $TMPDIR; type -P qsub; pwd", .log_folder = "the: logs"});
  EXPECT_EQ(read_file(site.path() + "/the: logs/7.s.log", 1000),
            fmt::format("1 3 /node\n{0}/qsub\n{0}\n", site.path()));
}

TEST(Xsub, AJobIsNotFinishedOnTheWordOfAnXstatWhoseSchedulerComplains) {
  Site site("xsub");
  const char* const finished = R"({"7": {"status": "finished"}, "status": "finished"})";
  for (const char* complaint :
       {"qstat: cannot connect to server t (errno=111)\n", "sh: 1: qstat: not found\n"}) {
    site.answer("xstat", finished, complaint);
    EXPECT_THROW(site.queue.poll({"7"}), Unreachable);
  }
  site.answer("xstat", finished, "qstat: Unknown Job Id Error 7.t\n");
  EXPECT_EQ(site.queue.poll({"7"}).at("7").phase, Phase::ended);
  EXPECT_THROW(site.queue.poll({"7", "8"}), Unreachable);
}

TEST(Xsub, OneJobThatXstatCannotReadHidesNoOther) {
  Site site("xsub");
  site.install("xstat", R"sh([[ $* != *8* ]] && echo '{"status": "finished", "raw_output": ["}"]}')sh");
  const JobStates states = site.queue.poll({"7", "8"});
  EXPECT_EQ(states.at("7").phase, Phase::ended);
  EXPECT_EQ(states.at("8").phase, Phase::waiting);
}

TEST(Xsub, AnIdMayBeTextOrANumberAndAJobFillsItsPpn) {
  Site site("xsub");
  site.answer("xsub", "{\n  \"job_id\": \"7.pbs-1\",\n  \"raw_output\": []\n}");
  EXPECT_THAT(site.submit({.cpus = 1, .parameters = {{"ppn", "4"}}}), ElementsAre("7.pbs-1"));
  EXPECT_THAT(site.calls("xsub"), HasSubstr(R"(-p {"ppn":"4","mpi_procs":1,"omp_threads":4})"));
  site.answer("xsub", R"(Welcome {"job_id":8})");
  EXPECT_THAT(site.submit({}), ElementsAre("8"));
  site.answer("xsub", R"({"job_id": null})");
  EXPECT_THAT([&] { site.submit({}); }, ThrowsMessage<Error>(HasSubstr("named no job")));
}

TEST(Xsub, ItsParametersAreReadWithoutTheTwoCounts) {
  const auto parameters = xsub_parameters_in(R"(Welcome {"parameters": {"mpi_procs": {"default": 1},
    "ppn": {"default": 2, "format": "\\A\\d+\\z"}, "queue": {"default": "a", "options": ["a", "b"]}}})");
  ASSERT_EQ(parameters.size(), 2);
  EXPECT_EQ(std::tie(parameters[0].default_value, parameters[0].format), std::tuple("2", "^\\d+$"));
  EXPECT_THAT(parameters[1].options, ElementsAre("a", "b"));
  EXPECT_THROW(xsub_parameters_in("XSUB_TYPE is not set"), Error);
}

TEST(Survey, EachFaultOfAHostIsNamedAndNothingIsLeftBehind) {
  const testing::TemporaryFolder there;
  const testing::TemporaryFolder elsewhere;
  const auto faults = [](const HostSpec& host) {
    std::vector<std::string> subjects;
    for (const Finding& each : check_host(host)) {
      if (each.is_fault) subjects.push_back(each.subject);
    }
    return subjects;
  };
  EXPECT_THAT(faults({.scheduler = "none", .work_dir = there.path() / "a b/c"}), IsEmpty());
  EXPECT_THAT(faults({.scheduler = "none", .work_dir = there.path(), .mounted_work_dir = there.path()}),
              IsEmpty());
  EXPECT_THAT(faults({.scheduler = "none", .work_dir = "/dev/null/work"}), ElementsAre("work_base_dir"));
  EXPECT_THAT(faults({.scheduler = "none",
                      .work_dir = there.path(),
                      .mounted_work_dir = elsewhere.path(),
                      .setup = "false"}),
              ElementsAre("mounted_work_base_dir", "setup"));
  EXPECT_THAT(faults({.ssh = "a b", .scheduler = "none"}), ElementsAre("login"));
  EXPECT_TRUE(is_empty(there.path()) && is_empty(elsewhere.path()));
}

}  // namespace
}  // namespace shoal::hosts
