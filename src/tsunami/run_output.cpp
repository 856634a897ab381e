#include "tsunami/run_output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <iterator>

#include "core/csv.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "tsunami/utc.hpp"

namespace shoal::tsunami {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_plotted_samples = 200000;  // Over all gauges.
constexpr std::size_t max_samples_per_plot = 4000;

/// A spreadsheet would run a name such as "=1+1" as a formula.
std::string csv_name(const std::string& name) {
  const bool plain =
      !name.empty() && name != "time_s" &&
      (std::isalnum(static_cast<unsigned char>(name[0])) || static_cast<unsigned char>(name[0]) >= 0x80);
  return csv_cell(plain ? name : "gauge " + name);
}

/// Keeps the lowest and the highest sample of each stretch, so that thinning loses no crest.
Json series_json(std::span<const double> times, std::span<const double> heights, std::size_t most) {
  const std::size_t stretch = times.size() <= most ? 1 : 2 * times.size() / most + 1;
  std::vector<double> kept_times, kept_heights;
  for (std::size_t begin = 0; begin < times.size(); begin += stretch) {
    const auto [low, high] =
        std::ranges::minmax_element(heights.subspan(begin, std::min(stretch, times.size() - begin)));
    for (const auto sample : {std::min(low, high), std::max(low, high)}) {
      kept_times.push_back(times[sample - heights.begin()]);
      kept_heights.push_back(*sample);
      if (low == high) break;
    }
  }
  return Json::Object{{"times", kept_times}, {"heights", kept_heights}};
}

Json::Object peak_json(const Peak& peak) {
  Json flag;
  if (peak.status != Peak::Status::found)
    flag = peak.status == Peak::Status::last_step ? "last_step" : "no_wave";
  return {{"peak_time_s", peak.time}, {"peak_height_m", peak.height}, {"flag", flag}};
}

}  // namespace

void prepare_output_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError("cannot make the folder {}: {}", folder.string(), error.message());
  if (access(folder.c_str(), W_OK) != 0) throw InputError("cannot write in the folder {}", folder.string());
  if (fs::exists(folder / "maxima.nc")) return;  // The first file that a run completes.
  for (const char* name : {"gauges.csv", "observed.csv", "report.html", "snapshots.nc", "summary.json"}) {
    if (fs::exists(folder / name)) {
      throw InputError("{} is not from an earlier tsunami run; choose another folder",
                       (folder / name).string());
    }
  }
}

Json::Object observed_json(const Observation& record) {
  Json::Object members = peak_json(record.peak);
  members.emplace_back("interval_s",
                       record.peak.status == Peak::Status::found ? record.interval_at_peak : Json());
  return members;
}

Json gauges_json(const Scenario& scenario, const Outcome& outcome, Observations observed) {
  Json::Array gauges;
  for (std::size_t k = 0; k < outcome.peaks.size(); ++k) {
    Json::Object gauge = peak_json(outcome.peaks[k]);
    gauge.emplace(gauge.begin(), "name", scenario.gauges[k].name);
    if (k < observed.size() && observed[k]) gauge.emplace_back("observed", observed_json(*observed[k]));
    gauges.emplace_back(std::move(gauge));
  }
  return gauges;
}

void write_series(const fs::path& folder, const Scenario& scenario, const Outcome& outcome,
                  Observations observed) {
  std::string text = "time_s";
  for (const Gauge& gauge : scenario.gauges) text += ',' + csv_name(gauge.name);
  for (std::size_t step = 0; step < outcome.times.size(); ++step) {
    fmt::format_to(std::back_inserter(text), "\n{:.9g}", outcome.times[step]);
    for (const auto& heights : outcome.series)
      fmt::format_to(std::back_inserter(text), ",{:.7g}", heights[step]);
  }
  write_file(folder / "gauges.csv", text + '\n');

  text.clear();
  for (std::size_t k = 0; k < observed.size(); ++k) {
    const std::optional<Observation>& record = observed[k];
    for (std::size_t sample = 0; record && sample < record->times.size(); ++sample) {
      fmt::format_to(std::back_inserter(text), "{},{:.9g},{:.7g}\n", csv_name(scenario.gauges[k].name),
                     record->times[sample], record->heights[sample]);
    }
  }
  if (text.empty()) {
    fs::remove(folder / "observed.csv");  // It would be an earlier run's.
  } else {
    write_file(folder / "observed.csv", "gauge,time_s,surface_m\n" + text);
  }
}

Json run_json(const Scenario& scenario, std::size_t level, Point shift, const Outcome& outcome,
              Observations observed) {
  const std::size_t most = std::min(max_samples_per_plot, max_plotted_samples / scenario.gauges.size());
  Json::Array gauges;
  for (std::size_t k = 0; k < scenario.gauges.size(); ++k) {
    const std::optional<Observation>& record = observed[k];
    gauges.emplace_back(
        Json::Object{{"xy", std::vector{scenario.gauges[k].xy.x, scenario.gauges[k].xy.y}},
                     {"simulated", series_json(outcome.times, outcome.series[k], most)},
                     {"observed", record ? series_json(record->times, record->heights, most) : Json()}});
  }
  const Domain& domain = scenario.domain;
  const Level& grid = scenario.levels[level];
  return Json::Object{{"x", std::vector{domain.box.low.x, domain.box.high.x}},
                      {"y", std::vector{domain.box.low.y, domain.box.high.y}},
                      {"start_time", domain.start_time ? format_utc(*domain.start_time) : Json()},
                      {"end_time", domain.end_time},
                      {"shift", std::vector{shift.x, shift.y}},
                      {"cells", std::vector{grid.cells[0], grid.cells[1]}},
                      {"degree", grid.degree},
                      {"gauges", std::move(gauges)}};
}

}  // namespace shoal::tsunami
