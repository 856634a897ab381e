#include "tsunami/gauge_series.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace shoal::tsunami {
namespace {

constexpr std::int64_t max_samples = 100'000;

}  // namespace

std::optional<GaugeSeries> GaugeSeries::asked_by(const Json& config, const Scenario& scenario) {
  const Json* name = config.find("gauge");
  const Json* samples = config.find("samples");
  if (!name && samples) throw InputError(R"(the config's "samples" needs a "gauge")");
  if (!name) return std::nullopt;
  const auto gauge =
      std::ranges::find_if(scenario.gauges, [&](const Gauge& each) { return *name == each.name; });
  if (gauge == scenario.gauges.end())
    throw InputError("the config's gauge must be a gauge's name in quotes, not {:.40}", name->dump());
  GaugeSeries series{static_cast<std::size_t>(gauge - scenario.gauges.begin())};
  if (samples) {
    if (!samples->is_number() || samples->integer() < 2 || samples->integer() > max_samples)
      throw InputError("the config's samples must be from 2 to {}", max_samples);
    series.samples = samples->integer();
  }
  return series;
}

Vector GaugeSeries::of(const Outcome& outcome) const {
  const Vector& times = outcome.times;
  const Vector& heights = outcome.series[gauge];
  Vector values;
  for (std::size_t i = 0; i < samples; ++i) {
    const double time = times.back() * static_cast<double>(i) / static_cast<double>(samples - 1);
    const std::size_t next = std::lower_bound(times.begin() + 1, times.end() - 1, time) - times.begin();
    const double share = (time - times[next - 1]) / (times[next] - times[next - 1]);
    values.push_back(std::lerp(heights[next - 1], heights[next], share));
  }
  return values;
}

}  // namespace shoal::tsunami
