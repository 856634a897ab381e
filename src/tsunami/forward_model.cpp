#include "tsunami/forward_model.hpp"

#include <cmath>

#include "core/error.hpp"
#include "tsunami/gauge_series.hpp"

namespace shoal::tsunami {

std::size_t ForwardModel::level(const Json& config) const {
  std::optional<std::int64_t> number;
  if (config.is_null()) return simulator_.scenario().level(number);
  for (const auto& [key, value] : config.object()) {
    if (key == "gauge" || key == "samples") continue;
    // A misspelt key would otherwise run the finest level without a word.
    if (key != "level")
      throw InputError(R"(unknown config key "{:.40}"; the keys are "level", "gauge" and "samples")", key);
    try {
      number = value.integer();
    } catch (const InputError& error) {
      throw InputError("the config's level: {}", error.what());
    }
  }
  return simulator_.scenario().level(number);
}

Sizes ForwardModel::input_sizes(const Json& config) const {
  level(config);
  return {2};
}

Sizes ForwardModel::output_sizes(const Json& config) const {
  level(config);
  if (const auto series = GaugeSeries::asked_by(config, simulator_.scenario())) return {series->samples};
  return {2 * simulator_.scenario().gauges.size()};
}

Vectors ForwardModel::evaluate(const Vectors& inputs, const Json& config) const {
  if (inputs.size() != 1 || inputs[0].size() != 2) throw InputError("the input must be one shift (x, y)");
  const auto series = GaugeSeries::asked_by(config, simulator_.scenario());
  const Point shift{inputs[0][0], inputs[0][1]};
  if (std::isfinite(shift.x + shift.y) && simulator_.cuts_source(shift)) {
    return {Vector(output_sizes(config).front(), NAN)};
  }
  const Outcome outcome = simulator_.run(level(config), shift);
  if (series) return {series->of(outcome)};
  Vector output;
  for (const Peak& peak : outcome.peaks) output.push_back(peak.time / 60);
  for (const Peak& peak : outcome.peaks) output.push_back(peak.height);
  return {output};
}

}  // namespace shoal::tsunami
