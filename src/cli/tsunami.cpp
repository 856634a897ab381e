#include <cmath>
#include <cstdlib>
#include <ctime>
#include <memory>

#include "cli/access_flags.hpp"
#include "cli/commands.hpp"
#include "core/cores.hpp"
#include "core/error.hpp"
#include "tsunami/forward_model.hpp"
#include "umbridge/server.hpp"

namespace shoal::cli {
namespace {

using tsunami::Peak;

constexpr std::int64_t max_threads = 1024;

struct Arguments {
  std::string scenario;
  std::optional<std::int64_t> threads;
  std::optional<std::int64_t> level;
  std::optional<std::int64_t> port;
  http::Access access;
  std::string shift = "0,0";
  bool json = false;
};

int thread_count(std::optional<std::int64_t> asked) {
  const char* variable = std::getenv("OMP_NUM_THREADS");
  if (!asked && !(variable && *variable)) return static_cast<int>(allotted_cores());
  const std::int64_t count = asked ? *asked : std::strtoll(variable, nullptr, 10);
  if (count < 1 || count > max_threads) {
    throw InputError("{} must be from 1 to {}", asked ? "--threads" : "OMP_NUM_THREADS", max_threads);
  }
  return static_cast<int>(count);
}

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

Json flag_of(const Peak& peak) {
  if (peak.status == Peak::Status::found) return {};
  return peak.status == Peak::Status::last_step ? "last_step" : "no_wave";
}

std::string describe(const Peak& peak) {
  if (peak.status == Peak::Status::no_wave) return "no peak: no wave raised the surface before end_time";
  if (peak.status == Peak::Status::last_step) {
    return "no peak: the surface is highest on the last step; raise end_time";
  }
  return fmt::format("peak of {:.4f} m at {:.1f} s ({:.2f} min)", peak.height, peak.time, peak.time / 60);
}

ExitStatus run(const Arguments& arguments) {
  const tsunami::Point shift = parse_shift(arguments.shift);
  const int threads = thread_count(arguments.threads);
  const auto scenario = tsunami::Scenario::load(arguments.scenario);
  const std::size_t level = scenario.level(arguments.level);
  const tsunami::Outcome outcome = tsunami::Simulator(scenario, threads).run(level, shift);
  const double cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;

  Json::Array gauges;
  for (std::size_t k = 0; k < outcome.peaks.size(); ++k) {
    const Peak& peak = outcome.peaks[k];
    const std::string& name = scenario.gauges[k].name;
    gauges.emplace_back(Json::Object{
        {"name", name}, {"peak_time_s", peak.time}, {"peak_height_m", peak.height}, {"flag", flag_of(peak)}});
    if (!arguments.json) fmt::print("{}: {}\n", name, describe(peak));
  }
  if (arguments.json) {
    fmt::print(
        "{}\n",
        Json(Json::Object{
                 {"gauges", gauges}, {"steps", outcome.steps}, {"cpu_s", cpu_seconds}, {"level", level}})
            .dump());
  } else {
    const auto [nx, ny] = scenario.levels[level].cells;
    fmt::print(stderr, "level {}: {} x {} cells, {} steps, {:.2f} CPU seconds\n", level, nx, ny,
               outcome.steps, cpu_seconds);
  }
  return success;
}

ExitStatus serve(const Arguments& arguments) {
  const int threads = thread_count(arguments.threads);
  umbridge::serve(
      {std::make_shared<tsunami::ForwardModel>(tsunami::Scenario::load(arguments.scenario), threads)},
      {.port = arguments.port, .access = arguments.access});
  return success;
}

}  // namespace

void add_tsunami(Command program) {
  const Command tsunami = program.subcommand("tsunami", "Simulate a tsunami, or serve it as a model");
  const Command once = tsunami.subcommand("run", "Solve a scenario once, and print each gauge's peak");
  const Command server = tsunami.subcommand("serve", "Serve a scenario as the UM-Bridge model \"forward\"");
  const auto arguments = std::make_shared<Arguments>();
  for (const Command& command : {once, server}) {
    command.required("scenario", arguments->scenario, "The scenario file");
    command.optional("--threads", arguments->threads, "Default: $OMP_NUM_THREADS, else every allotted core");
  }
  once.optional("--level", arguments->level, "Counted from 0; default: the last");
  once.optional("--shift", arguments->shift, "X,Y: move the source east and north, in metres");
  once.flag("--json", arguments->json, "Print the result as JSON");
  once.on_run([arguments] { return run(*arguments); });
  server.optional("--port", arguments->port, "Default: $PORT, else 4242");
  add_access_flags(server, arguments->access);
  server.on_run([arguments] { return serve(*arguments); });
}

}  // namespace shoal::cli
