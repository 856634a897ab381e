#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>

#include "cli/access_flags.hpp"
#include "cli/commands.hpp"
#include "core/cores.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/interrupt.hpp"
#include "hyperbolic/launch.hpp"
#include "study/page.hpp"
#include "tsunami/forward_model.hpp"
#include "tsunami/recorder.hpp"
#include "tsunami/run_output.hpp"
#include "umbridge/server.hpp"

namespace shoal::cli {
namespace {

using tsunami::Peak;

constexpr std::int64_t max_threads = 1024;
constexpr std::int64_t max_snapshots = 10000;
/// A buoy that no event has triggered reports every 15 minutes, and misses crests.
constexpr double longest_useful_interval = 300;

struct Arguments {
  std::string scenario;
  std::optional<std::int64_t> threads;
  std::optional<std::int64_t> level;
  std::optional<std::int64_t> port;
  http::Access access;
  std::string shift = "0,0";
  bool json = false;
  std::string out;
  std::optional<std::int64_t> snapshots;
  std::optional<double> arrival_height;
};

/// Nothing if neither the flag nor the environment says.
std::optional<int> threads_wanted(std::optional<std::int64_t> asked) {
  const char* variable = std::getenv("OMP_NUM_THREADS");
  if (!asked && !(variable && *variable)) return std::nullopt;
  const std::int64_t count = asked ? *asked : std::strtoll(variable, nullptr, 10);
  if (count < 1 || count > max_threads) {
    throw InputError("{} must be from 1 to {}", asked ? "--threads" : "OMP_NUM_THREADS", max_threads);
  }
  return static_cast<int>(count);
}

/// The threads and ranks that solve a scenario. Only ADER-DG has a use for ranks.
struct Team {
  Team(const tsunami::Scenario& scenario, std::optional<int> wanted)
      : launch(std::ranges::count(scenario.levels, tsunami::Scheme::ader_dg, &tsunami::Level::scheme) > 0
                   ? hyperbolic::join_launch()
                   : nullptr),
        ranks(launch ? *launch : hyperbolic::single_rank()),
        threads(wanted.value_or(
            std::max<int>(1, allotted_cores() / (launch ? launch->ranks_on_my_cores() : 1)))) {}

  /// All that a rank other than 0 does.
  ExitStatus follow(const tsunami::Scenario& scenario) const {
    tsunami::Simulator(scenario, threads, ranks).follow();
    launch->finish();
    return success;
  }

  hyperbolic::Launch* launch;
  hyperbolic::Ranks& ranks;
  int threads;
};

tsunami::Point parse_shift(const std::string& text) {
  char* middle = nullptr;
  char* end = nullptr;
  const double x = std::strtod(text.c_str(), &middle);
  if (middle != text.c_str() && *middle == ',') {
    const double y = std::strtod(middle + 1, &end);
    if (end != middle + 1 && *end == '\0' && std::isfinite(x) && std::isfinite(y)) return {x, y};
  }
  throw InputError("--shift needs two finite numbers in metres, as in --shift=-20e3,5e3, not \"{}\"", text);
}

std::string describe(const Peak& peak) {
  if (peak.status == Peak::Status::no_wave) return "no peak: no wave raised the surface before end_time";
  if (peak.status == Peak::Status::last_step) {
    return "no peak: the surface is highest on the last step; raise end_time";
  }
  return fmt::format("peak of {:.4f} m at {:.1f} s ({:.2f} min)", peak.height, peak.time, peak.time / 60);
}

std::string describe(const tsunami::Observation& record) {
  if (record.peak.status == Peak::Status::no_wave) return "no peak: the record shows no wave before end_time";
  if (record.peak.status == Peak::Status::last_step)
    return "no peak: the last sample of the run is the highest";
  if (record.interval_at_peak <= longest_useful_interval) return describe(record.peak);
  return fmt::format("{}, but samples lie {:g} s apart and may miss the crest", describe(record.peak),
                     record.interval_at_peak);
}

std::optional<tsunami::RecordingOptions> recording_options(const Arguments& arguments) {
  if (arguments.out.empty()) {
    if (arguments.snapshots || arguments.arrival_height)
      throw InputError("--snapshots and --arrival-height need --out");
    return std::nullopt;
  }
  const std::filesystem::path scenario = std::filesystem::absolute(arguments.scenario).lexically_normal();
  tsunami::RecordingOptions options{.folder = arguments.out,
                                    .title = scenario.parent_path().filename() / scenario.filename()};
  const std::int64_t snapshots = arguments.snapshots.value_or(options.snapshots);
  if (snapshots < 1 || snapshots > max_snapshots)
    throw InputError("--snapshots must be from 1 to {}", max_snapshots);
  options.snapshots = static_cast<int>(snapshots);
  options.arrival_height = arguments.arrival_height.value_or(options.arrival_height);
  if (!(options.arrival_height > 0 && std::isfinite(options.arrival_height))) {
    throw InputError("--arrival-height must be a number of metres above 0");
  }
  return options;
}

void print_peaks(const tsunami::Scenario& scenario, const tsunami::Outcome& outcome,
                 tsunami::Observations observed) {
  for (std::size_t k = 0; k < outcome.peaks.size(); ++k) {
    fmt::print("{}: {}\n", scenario.gauges[k].name, describe(outcome.peaks[k]));
    if (observed[k]) fmt::print("  observed: {}\n", describe(*observed[k]));
  }
}

ExitStatus run(const Arguments& arguments) {
  const tsunami::Point shift = parse_shift(arguments.shift);
  const auto threads = threads_wanted(arguments.threads);
  const auto recording = recording_options(arguments);
  const auto scenario = tsunami::Scenario::load(arguments.scenario);
  const std::size_t level = scenario.level(arguments.level);
  const Team team(scenario, threads);
  if (team.ranks.rank() > 0) return team.follow(scenario);
  const auto observed = tsunami::read_observations(scenario);
  const tsunami::Simulator simulator(scenario, team.threads, team.ranks);
  simulator.check_shift(shift);
  std::optional<tsunami::Recorder> recorder;
  if (recording) {
    tsunami::prepare_output_folder(recording->folder);
    recorder.emplace(scenario.domain, scenario.levels[level], *recording);
    catch_interrupts();
  }
  if (!arguments.json) fmt::print(stderr, "{}\n", simulator.describe_inputs());
  const tsunami::Outcome outcome = simulator.run(level, shift, recorder ? &*recorder : nullptr);
  simulator.dismiss_followers();
  if (team.launch) team.launch->finish();
  const Json maps = recorder ? recorder->finish() : Json();
  const double cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  const Json summary = Json::Object{{"gauges", tsunami::gauges_json(scenario, outcome, observed)},
                                    {"steps", outcome.steps},
                                    {"cpu_s", cpu_seconds},
                                    {"level", level},
                                    {"notes", simulator.notes(level)}};
  if (recording) {
    tsunami::write_series(recording->folder, scenario, outcome, observed);
    write_file(recording->folder / "summary.json", summary.dump_indented() + '\n');
    write_file(recording->folder / "report.html",
               study::page_html(
                   Json::Object{{"title", recording->title},
                                {"version", SHOAL_VERSION},
                                {"tsunami", tsunami::run_json(scenario, level, shift, outcome, observed)},
                                {"summary", summary},
                                {"maps", maps}}));
  }
  if (arguments.json) {
    fmt::print("{}\n", summary.dump());
    return success;
  }
  print_peaks(scenario, outcome, observed);
  const auto [nx, ny] = scenario.levels[level].cells;
  const tsunami::Box& box = scenario.domain.box;
  std::fflush(stdout);
  for (const std::string& note : simulator.notes(level)) fmt::print(stderr, "{}\n", note);
  fmt::print(stderr, "level {}: {} x {} cells of {:.3g} x {:.3g} km, {} steps, {:.2f} CPU seconds\n", level,
             nx, ny, box.width() / nx / 1e3, box.height() / ny / 1e3, outcome.steps, cpu_seconds);
  if (recording) fmt::print(stderr, "Report: {}\n", (recording->folder / "report.html").string());
  return success;
}

ExitStatus print_observed(const Arguments& arguments) {
  const auto scenario = tsunami::Scenario::load(arguments.scenario);
  const auto observed = tsunami::read_observations(scenario);
  Json::Array gauges;
  std::vector<double> minutes, metres;
  for (std::size_t k = 0; k < observed.size(); ++k) {
    const std::optional<tsunami::Observation>& record = observed[k];
    if (!record) continue;
    const std::string& name = scenario.gauges[k].name;
    if (!arguments.json) fmt::print("{}: {}\n", name, describe(*record));
    Json::Object gauge = tsunami::observed_json(*record);
    gauge.emplace(gauge.begin(), "name", name);
    gauges.emplace_back(std::move(gauge));
    if (record->peak.status != Peak::Status::found) continue;
    minutes.push_back(record->peak.time / 60);
    metres.push_back(record->peak.height);
  }
  if (gauges.empty())
    throw InputError("no [[gauge]] of {} names a record with the key \"observed\"", arguments.scenario);
  // They stand for the model's outputs only if every gauge has its peak.
  std::optional<std::vector<double>> values;
  if (minutes.size() == observed.size()) {
    values = minutes;
    values->insert(values->end(), metres.begin(), metres.end());
  }
  if (arguments.json) {
    fmt::print("{}\n", Json(Json::Object{{"gauges", gauges}, {"values", values}}).dump());
  } else if (values) {
    fmt::print("For [data] in a problem file:\nvalues = [{:.4f}]\n", fmt::join(*values, ", "));
  }
  return success;
}

ExitStatus serve(const Arguments& arguments) {
  const auto threads = threads_wanted(arguments.threads);
  const auto scenario = tsunami::Scenario::load(arguments.scenario);
  const Team team(scenario, threads);
  if (team.ranks.rank() > 0) return team.follow(scenario);
  // A signal ends this. It may have ended other ranks already, so they are not dismissed but go with the
  // exit.
  umbridge::serve({std::make_shared<tsunami::ForwardModel>(scenario, team.threads, team.ranks)},
                  {.port = arguments.port, .access = arguments.access});
  return success;
}

ExitStatus complaining_once(ExitStatus (*command)(const Arguments&), const Arguments& arguments) try {
  return command(arguments);
} catch (const Error&) {
  hyperbolic::let_first_rank_complain();
  throw;
}

}  // namespace

void add_tsunami(Command program) {
  const Command tsunami = program.subcommand("tsunami", "Simulate a tsunami, or serve it as a model");
  const Command once = tsunami.subcommand("run", "Solve a scenario once, and print each gauge's peak");
  const Command server = tsunami.subcommand("serve", "Serve a scenario as the UM-Bridge model \"forward\"");
  const Command records = tsunami.subcommand("observed", "Print the peak in each gauge's observed record");
  const auto arguments = std::make_shared<Arguments>();
  for (const Command& command : {once, server}) {
    command.required("scenario", arguments->scenario, "The scenario file");
    command.optional("--threads", arguments->threads,
                     "Threads for one solve (default: $OMP_NUM_THREADS, else every allotted core)");
  }
  once.optional("--level", arguments->level, "The level to solve, counting from 0 (default: the last)");
  once.optional("--shift X,Y", arguments->shift, "Move the source east and north, in metres");
  once.optional("--out DIR", arguments->out, "A folder for gauge series, netCDF maps and a report");
  once.optional("--snapshots", arguments->snapshots,
                "With --out: how many maps of the surface follow that at time 0 (default: 20)");
  once.optional("--arrival-height METRES", arguments->arrival_height,
                "With --out: the change of depth that marks the wave's arrival (default: 0.02)");
  records.required("scenario", arguments->scenario, "The scenario file");
  for (const Command& command : {once, records})
    command.flag("--json", arguments->json, "Print the result as JSON");
  records.on_run([arguments] { return print_observed(*arguments); });
  once.on_run([arguments] { return complaining_once(run, *arguments); });
  server.optional("--port", arguments->port, "Where clients connect (default: $PORT, else 4242)");
  add_access_flags(server, arguments->access);
  server.on_run([arguments] { return complaining_once(serve, *arguments); });
}

}  // namespace shoal::cli
