#include "infer/target.hpp"

#include <cmath>

namespace shoal::infer {
namespace {

/// Student's t around the peak: about as high as the posterior nearby, and holding little mass far away.
double heavy_tailed_log_density(const Peak& peak, const Vector& x) {
  constexpr double degrees_of_freedom = 3;
  const double power = (degrees_of_freedom + static_cast<double>(x.size())) / 2;
  return peak.log_density - power * std::log1p(peak.spread.distance_squared(x, peak.x) / (2 * power));
}

}  // namespace

double Stage::log_likelihood(const Vector& x, Vector outputs) const {
  if (correction) correction->add_prediction(x, outputs);
  return likelihood(std::move(outputs));
}

void Target::weigh(State& state, std::size_t stage, std::optional<Vector> outputs) const {
  state.log_densities.resize(stages.size());
  double& log_density = state.log_densities[stage];
  log_density = -infinity;
  if (outputs) {
    if (stage == top()) state.outputs = *outputs;
    log_density = state.log_prior + stages[stage].log_likelihood(state.x, std::move(*outputs));
  }
  // A coarse density of zero would cut the point out of the answer, though the finest model may be
  // healthy there. Any fixed, finite stand-in keeps the chain exact.
  if (stage < top() && !std::isfinite(log_density)) {
    log_density = stage > 0 ? state.log_densities[stage - 1] : heavy_tailed_log_density(peak, state.x);
  }
}

}  // namespace shoal::infer
