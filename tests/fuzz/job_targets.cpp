// What hosts, schedulers and jobs print, and the text that goes to them.
#include <algorithm>

#include "hosts/base64.hpp"
#include "hosts/reply_line.hpp"
#include "hosts/scheduler.hpp"
#include "hosts/script.hpp"
#include "hosts/xsub.hpp"
#include "jobs/command_line.hpp"
#include "jobs/directory.hpp"
#include "jobs/edition.hpp"
#include "jobs/holding.hpp"
#include "jobs/inputs.hpp"
#include "jobs/model_call.hpp"
#include "sites/agent.hpp"
#include "targets.hpp"

namespace shoal::fuzz {
namespace {

namespace fs = std::filesystem;

/// Callers add it to a clock that counts nanoseconds.
bool fits_a_clock(std::optional<std::chrono::seconds> time) {
  return !time || (*time >= -std::chrono::years(200) && *time <= std::chrono::years(200));
}

template <auto make>
void scheduler(std::string_view input) {
  const auto kind = make();
  kind->is_silence(input);
  if (!input.empty()) expect(!kind->jobs_in(input, 2).empty());
  accepts<Error>([&] {
    for (const auto& [job, state] : kind->states_in(input)) expect(fits_a_clock(state.time_left));
  });
}

void xsub(std::string_view input) {
  scheduler<hosts::make_xsub>(input);
  accepts<Error>([&] { hosts::xsub_parameters_in(input); });
}

void host_parameters(std::string_view input) {
  hosts::Submission submission{.directory = "/work", .mpi_procs = 2};
  for (const char* key : {"walltime", "memory", "cores", "options"})
    submission.parameters[key] = take_line(input);
  for (const auto make : {hosts::make_slurm, hosts::make_pbs, hosts::make_grid_engine, hosts::make_xsub}) {
    const auto kind = make();
    const auto limit = kind->wall_time(submission.parameters);
    expect(fits_a_clock(limit) && (!limit || hosts::duration_in(hosts::clock_text(*limit)) == limit));
    kind->pack_cores(submission.parameters);
    accepts([&] {
      kind->check(submission.all_options());
      kind->submit_script(submission);
    });
  }
}

void shell(std::string_view input) {
  expect(hosts::from_base64(hosts::to_base64(input)) == input);
  if (const auto reply = hosts::reply_in(input, "tag")) {
    expect(hosts::unescaped(reply->text).size() <= reply->text.size());
    hosts::from_base64(reply->text);
  }
  jobs::input_words(input);
  expect(input.starts_with(jobs::lone_program(input)));
  accepts([&] {
    expect(std::ranges::all_of(hosts::word(input), [](char sign) { return sign >= ' ' && sign <= '~'; }));
  });
}

void agent(std::string_view input) {
  // A report that is read while it is written must not pass for a whole one.
  const auto whole = sites::read_report(input), part = sites::read_report(input.substr(0, input.size() / 2));
  if (whole && part) expect(whole->output == part->output && whole->port == part->port);
  accepts([&] { expect(sites::JobScript::read(saved("job.sh", input)).command.size() >= 2); });
}

/// However the reads fall, a journal tells the same story.
void journal(std::string_view input) {
  const auto story = [&](std::size_t piece) {
    jobs::Holding holding({.jobs = {{.id = "a"}, {.id = "b"}}}, jobs::Holding::Stage::out);
    for (std::size_t end = piece; end < input.size() + piece; end += piece)
      holding.read_journal(input.substr(0, end).substr(holding.journal_bytes), {});
    std::string told;
    for (const auto& [id, job] : holding.jobs)
      told += fmt::format("{} {} {} {};", static_cast<int>(job.state), job.started_at, job.lane, job.fault);
    return told;
  };
  expect(story(input.size() + 1) == story(7));
}

void ending(std::string_view input) {
  saved("_status.json", take_line(input));
  saved("_time.txt", input);
  jobs::ending_in(folder(), "a");
}

void glob(std::string_view input) {
  const fs::path run = folder() / "run", copy = folder() / "copy";
  if (fs::create_directories(run / "a/b")) {
    for (const char* name : {"run/x.txt", "run/a/b/y.dat", "outside"}) saved(name, "");
  }
  if (accepts([&] { jobs::copy_inputs({.directory = run}, {std::string(input)}, copy); })) {
    for (const fs::path& path : fs::recursive_directory_iterator(copy))
      expect(exists(run / path.lexically_relative(copy)));
  }
  fs::remove_all(copy);
}

void result_key(std::string_view input) {
  if (jobs::ResultKey key; accepts([&] { key = jobs::ResultKey::parse(input); }))
    expect(jobs::ResultKey::parse(key.text()) == key && key.numbers() <= jobs::ResultKey::most_numbers);
}

}  // namespace

Targets job_targets() {
  return {{"slurm", scheduler<hosts::make_slurm>},
          {"pbs", scheduler<hosts::make_pbs>},
          {"grid_engine", scheduler<hosts::make_grid_engine>},
          {"xsub", xsub},
          {"host_parameters", host_parameters},
          {"shell", shell},
          {"agent", agent},
          {"journal", journal},
          {"ending", ending},
          {"glob", glob},
          {"result_key", result_key}};
}

}  // namespace shoal::fuzz
