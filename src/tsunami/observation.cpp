#include "tsunami/observation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/table.hpp"
#include "tsunami/tide.hpp"
#include "tsunami/utc.hpp"

namespace shoal::tsunami {
namespace {

constexpr double hour = 3600;
constexpr double tide_margin = 24 * hour;
constexpr double least_tide_span = 12 * hour;
constexpr std::size_t least_tide_samples = 40;
constexpr double missing = 9999;
/// Seismic waves change sign from one sample to the next. A tsunami's crest outlasts this reach.
constexpr double crest_reach = 120;
/// Shaking lasts, so its size is judged over this reach.
constexpr double shaking_reach = 600;
constexpr double highest_wave = 100;
constexpr double least_wave = 0.005;

/// A record's layout, by its number of columns.
enum Layout {
  series = 2,     ///< Seconds and the surface.
  ndbc = 8,       ///< The date and time, the kind of sample, and the water column.
  processed = 9,  ///< The date and time, the water column, the tide, and the rest.
};

using Samples = std::map<double, double>;

Table load_record(const std::filesystem::path& file) {
  constexpr std::array<std::size_t, 3> widths{series, ndbc, processed};
  return Table::load(
      file, widths, "a record has seconds and metres, NDBC's 8 columns, or 9 with the tide and the residual");
}

/// Where a record holds a quantity, and what brings that to seconds or metres.
struct Column {
  std::size_t index;
  double scale = 1;
};

/// The columns of time and height. They are the first and the last, in seconds and metres, unless the header
/// of a series says otherwise.
std::pair<Column, Column> columns_of(const Table& table) {
  Column time{0}, height{table.names().size() - 1};
  if (table.names().size() != series) return {time, height};
  using Units = std::map<std::string, double>;
  const Units time_units{{"t", 1},        {"time", 1},      {"s", 1},        {"sec", 1},
                         {"seconds", 1},  {"min", 60},      {"minutes", 60}, {"hr", hour},
                         {"hours", hour}, {"time_h", hour}, {"t_h", hour},   {"days", 24 * hour}};
  const Units height_units{{"cm", 0.01}, {"mm", 0.001}, {"ft", 0.3048}, {"feet", 0.3048}};
  const auto unit_of = [&](std::size_t column, const Units& units) -> std::optional<double> {
    const std::string name = Table::plain_name(table.names()[column]);
    auto unit = units.find(name);
    if (unit == units.end()) unit = units.find(name.substr(name.rfind('_') + 1));
    return unit == units.end() ? std::nullopt : std::optional(unit->second);
  };
  const auto is_time = [&](std::size_t column) {
    const std::string name = Table::plain_name(table.names()[column]);
    return time_units.contains(name) || name.starts_with("time") || name.starts_with("t_");
  };
  const auto is_height = [&](std::size_t column) {
    const std::string name = '_' + Table::plain_name(table.names()[column]) + '_';
    return std::ranges::any_of(std::array{"height", "surface", "level", "elevation", "residual", "_eta_",
                                          "_h_", "_z_", "_m_", "_cm_"},
                               [&](const char* word) { return name.find(word) != std::string::npos; });
  };
  if (is_time(1) && is_height(0)) std::swap(time, height);
  time.scale = unit_of(time.index, time_units).value_or(1);
  height.scale = unit_of(height.index, height_units).value_or(1);
  return {time, height};
}

/// In order of time. Of samples at one time the finest kind counts, and those of one kind are averaged.
Samples read_samples(const Table& table, Layout layout, double start_time) {
  struct Sum {
    double kind = -HUGE_VAL, total = 0, count = 0;
  };
  const auto [times, heights] = columns_of(table);
  std::map<double, Sum> sums;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto number = [&](std::size_t column) { return table.number(row, column); };
    const auto time = layout == series
                          ? number(times.index) * times.scale
                          : utc_seconds({number(0), number(1), number(2), number(3), number(4), number(5)});
    if (!time) table.fail(row, 0, "expected a year of four digits, a month, day, hour, minute and second");
    const double height = number(heights.index) * heights.scale;
    if (std::abs(number(heights.index)) == missing || (layout == processed && number(6) == missing)) continue;
    if (layout != ndbc && std::abs(height) > highest_wave) {
      table.fail(row, heights.index, "expected the height above the tide, in metres, in the last column");
    }
    const double kind = layout == ndbc ? number(6) : 0;
    Sum& sum = sums[*time - (layout == series ? 0 : start_time)];
    if (kind > sum.kind) sum = {kind};
    if (kind == sum.kind) sum = {kind, sum.total + height, sum.count + 1};
  }
  Samples samples;
  for (const auto& [time, sum] : sums) samples.emplace_hint(samples.end(), time, sum.total / sum.count);
  return samples;
}

Observation between(const Samples& samples, double begin, double end) {
  Observation part{};
  for (auto sample = samples.lower_bound(begin); sample != samples.upper_bound(end); ++sample) {
    part.times.push_back(sample->first);
    part.heights.push_back(sample->second);
  }
  return part;
}

Samples remove_tide(const Samples& columns, double end_time, const std::filesystem::path& file) {
  const Observation around = between(columns, -tide_margin, end_time + tide_margin);
  if (around.times.size() < least_tide_samples ||
      around.times.back() - around.times.front() < least_tide_span) {
    throw InputError("{}: removing the tide needs {} samples over {} hours, within {} hours of the run",
                     file.string(), least_tide_samples, least_tide_span / hour, tide_margin / hour);
  }
  const std::vector<double> heights = without_tide(around.times, around.heights);
  Samples surface;
  for (std::size_t k = 0; k < heights.size(); ++k)
    surface.emplace_hint(surface.end(), around.times[k], heights[k]);
  return surface;
}

double lower_median(std::vector<double> values) {
  const auto median = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, median);
  return *median;
}

/// The median second difference around a time. It is small under a tsunami, which spans several samples.
double shaking_at(const Observation& record, double time) {
  const auto begin = std::ranges::lower_bound(record.times, time - shaking_reach) - record.times.begin();
  const auto end = std::ranges::upper_bound(record.times, time + shaking_reach) - record.times.begin();
  std::vector<double> bends;
  for (auto k = begin + 1; k + 1 < end; ++k) {
    if (record.times[k + 1] - record.times[k - 1] > 1.5 * crest_reach) continue;  // Too sparse to tell.
    bends.push_back(std::abs(record.heights[k - 1] - 2 * record.heights[k] + record.heights[k + 1]));
  }
  return bends.empty() ? 0 : lower_median(std::move(bends));
}

void pick_peak(Observation& record, double ignore_before) {
  const std::vector<double>& times = record.times;
  const auto index_of = [&](auto place) { return place - times.begin(); };
  const auto first = index_of(std::ranges::lower_bound(times, ignore_before));
  std::span<const double> crest;
  double highest_median = least_wave;
  for (auto k = first; k < std::ssize(times); ++k) {
    const auto begin = index_of(std::ranges::lower_bound(times, times[k] - crest_reach));
    const auto end = index_of(std::ranges::upper_bound(times, times[k] + crest_reach));
    const double median = lower_median({record.heights.begin() + begin, record.heights.begin() + end});
    if (median <= highest_median || median <= least_wave + shaking_at(record, times[k])) continue;
    highest_median = median;
    crest = {record.heights.begin() + std::max(begin, first), record.heights.begin() + end};
  }
  record.peak = {crest.empty() ? Peak::Status::no_wave : Peak::Status::last_step};
  if (crest.empty()) return;
  const std::size_t top = &*std::ranges::max_element(crest) - record.heights.data();
  if (top + 1 == times.size()) return;
  record.peak = {Peak::Status::found, times[top], record.heights[top]};
  record.interval_at_peak =
      std::max(times[top + 1] - times[top], times[top] - (top > 0 ? times[top - 1] : 0));
}

Observation read_observation(const Gauge& gauge, const std::filesystem::path& file, const Domain& domain) {
  const Table table = load_record(file);
  const auto layout = static_cast<Layout>(table.names().size());
  if (layout != series && !domain.start_time) {
    throw InputError("{}: {} gives dates, so [domain] needs a start_time", gauge.where,
                     file.filename().string());
  }
  const double start_time = domain.start_time.value_or(0);
  Samples samples = read_samples(table, layout, start_time);
  if (samples.empty()) throw InputError("{} holds no samples", file.string());
  if (between(samples, 0, domain.end_time).times.size() < 2) {
    const auto moment = [&](double time) {
      return layout == series ? fmt::format("{:g} s", time) : format_utc(start_time + time);
    };
    throw InputError("{}: it runs from {} to {}, and has fewer than 2 samples in the run, which starts at {}",
                     file.string(), moment(samples.begin()->first), moment(samples.rbegin()->first),
                     moment(0));
  }
  if (layout == ndbc) samples = remove_tide(samples, domain.end_time, file);
  Observation record = between(samples, 0, domain.end_time);
  pick_peak(record, gauge.ignore_before);
  return record;
}

}  // namespace

std::vector<std::optional<Observation>> read_observations(const Scenario& scenario) {
  std::vector<std::optional<Observation>> records;
  for (const Gauge& gauge : scenario.gauges) {
    records.emplace_back();
    if (gauge.observed) records.back() = read_observation(gauge, *gauge.observed, scenario.domain);
  }
  return records;
}

}  // namespace shoal::tsunami
