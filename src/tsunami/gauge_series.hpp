#pragma once

#include "core/vectors.hpp"
#include "tsunami/simulator.hpp"

namespace shoal::tsunami {

/// The surface at one gauge, at evenly spaced times from 0 to the end: the model's output when its config
/// has "gauge" and, if it likes, "samples".
struct GaugeSeries {
  std::size_t gauge;
  std::size_t samples = 501;

  /// Nothing if the config names no gauge. Throws InputError.
  static std::optional<GaugeSeries> asked_by(const Json& config, const Scenario& scenario);
  Vector of(const Outcome& outcome) const;
};

}  // namespace shoal::tsunami
