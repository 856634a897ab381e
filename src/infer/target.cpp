#include "infer/target.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::infer {
namespace {

const double log_safety_share = std::log(0.4);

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
  if (stage == top() || (std::isfinite(log_density) && !stages[stage].doubtful)) return;

  // A coarse density at or near zero would keep the chain from the point, though the finest model
  // may fit well there. Any fixed, finite stand-in keeps the chain exact.
  const double stand_in =
      stage > 0 ? state.log_densities[stage - 1] + stages[stage].offset : envelope.log_density(state.x);
  log_density = std::isfinite(log_density) ? std::max(log_density, stand_in + log_safety_share) : stand_in;
}

}  // namespace shoal::infer
