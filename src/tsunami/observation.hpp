#pragma once

#include <optional>
#include <vector>

#include "tsunami/peak.hpp"
#include "tsunami/scenario.hpp"

namespace shoal::tsunami {

/// What a buoy recorded during a run, without the tide and on the scenario's clock.
struct Observation {
  std::vector<double> times, heights;
  /// The highest sample of the highest crest that outlasts the shaking of the sea floor.
  Peak peak;
  double interval_at_peak = 0;  ///< The longer gap beside that sample.
};

/// For each gauge, its record if it has one. Throws InputError.
std::vector<std::optional<Observation>> read_observations(const Scenario& scenario);

}  // namespace shoal::tsunami
