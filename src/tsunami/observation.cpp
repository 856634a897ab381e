#include "tsunami/observation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/table.hpp"
#include "tsunami/tide.hpp"
#include "tsunami/utc.hpp"
#include "tsunami/word_lines.hpp"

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

Layout layout_of(const std::filesystem::path& file) {
  WordLines lines(file, ",;\"");
  while (lines.next()) {
    if (lines.text().starts_with("\x1F\x8B"))
      throw InputError("{} is compressed; gunzip it first", file.string());
    if (!parse_number(lines.words().front())) continue;
    // Decimal commas make more words than columns, but only where something else splits those.
    const bool commas_split = lines.text().find_first_of(";\t") == std::string_view::npos;
    const auto columns =
        std::ssize(lines.words()) - (commas_split ? 0 : std::ranges::count(lines.text(), ','));
    if (columns == ndbc || columns == processed) return static_cast<Layout>(columns);
    if (columns <= 2 * series) return series;
    lines.fail("expected NDBC's 8 columns, 9 with the tide and the residual, or 2 with seconds and metres");
  }
  throw InputError("{} holds no samples", file.string());
}

/// In order of time. Of samples at one time the finest kind counts, and those of one kind are averaged.
Samples read_samples(const std::filesystem::path& file, Layout layout, double start_time) {
  struct Sum {
    double kind = -HUGE_VAL, total = 0, count = 0;
  };
  const Table table = Table::load(file, layout);
  std::map<double, Sum> sums;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto number = [&](int column) { return table.number(row, column); };
    const auto time = layout == series
                          ? number(0)
                          : utc_seconds({number(0), number(1), number(2), number(3), number(4), number(5)});
    if (!time) table.fail(row, 0, "expected a year of four digits, a month, day, hour, minute and second");
    const double height = number(layout - 1);
    if (std::abs(height) == missing || (layout == processed && number(6) == missing)) continue;
    if (layout != ndbc && std::abs(height) > highest_wave) {
      table.fail(row, layout - 1, "expected the height above the tide, in metres, in the last column");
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
  const Layout layout = layout_of(file);
  if (layout != series && !domain.start_time) {
    throw InputError("{}: {} gives dates, so [domain] needs a start_time", gauge.where,
                     file.filename().string());
  }
  const double start_time = domain.start_time.value_or(0);
  Samples samples = read_samples(file, layout, start_time);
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
