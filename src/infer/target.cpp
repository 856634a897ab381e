#include "infer/target.hpp"

#include <algorithm>
#include <cmath>

#include "core/portable_math.hpp"

namespace shoal::infer {
namespace {

constexpr double guide_freedom = 4;

}  // namespace

void Correction::add(const Vector& x, Vector& outputs) const {
  if (process) process->add_prediction(x, outputs);
  if (!shift.empty()) add_multiple(1, shift, outputs);
}

bool Target::place(State& state) const {
  state.outputs.resize(stages.size());
  state.log_densities.resize(stages.size());
  state.gradient.clear();
  state.log_prior = problem->prior.place(state.u, state.x);
  return state.log_prior > -infinity;
}

void Target::enter(State& state, std::size_t stage, std::optional<Vector> outputs) const {
  if (outputs && std::isfinite(outputs->front())) {  // A log-likelihood may be minus infinity.
    state.outputs[stage] = std::move(*outputs);
    stages[stage].correction.add(state.x, state.outputs[stage]);
  } else {
    state.outputs[stage].clear();
  }
  weigh(state, stage);
}

void Target::reweigh(State& state) const {
  state.gradient.clear();
  for (std::size_t stage = 0; stage <= top(); ++stage) weigh(state, stage);
}

double Target::own_log_density(const State& state, std::size_t stage) const {
  if (state.outputs[stage].empty()) return -infinity;
  double sum = state.log_prior + lift(stage, state.u) +
               stages[stage].likelihood(state.outputs[stage], problem->noise_scale_at(state.x));
  for (const auto& [parameter, centre, width] : stages[stage].guides) {
    const double z = (state.u[parameter] - centre) / width;
    sum -= (guide_freedom + 1) / 2 * portable::log1p(z * z / guide_freedom) +
           problem->prior[parameter].place(state.u[parameter]).log_density;
  }
  return std::isfinite(sum) ? sum : -infinity;
}

void Target::weigh(State& state, std::size_t stage) const {
  double& log_density = state.log_densities[stage];
  log_density = own_log_density(state, stage);
  if (stage == top() || (log_density > -infinity && stages[stage].least_share == 0)) return;

  // A coarse density at or near zero would keep the chain from the point, though the finest model
  // may fit well there. Any fixed, finite stand-in keeps the chain exact.
  const double stand_in =
      stage > 0 ? state.log_densities[stage - 1] + stages[stage].offset : likeness(state.u);
  log_density = log_density > -infinity
                    ? std::max(log_density, stand_in + portable::log(stages[stage].least_share))
                    : stand_in;
}

std::optional<Likelihood::Gradient> Target::sensitivity(const State& state) const {
  if (state.outputs[0].empty()) return std::nullopt;
  if (top() > 0 && stages[0].least_share > 0 && own_log_density(state, 0) < state.log_densities[0])
    return std::nullopt;
  return stages[0].likelihood.gradient(state.outputs[0], problem->noise_scale_at(state.x));
}

void Target::differentiate(State& state, const std::optional<Likelihood::Gradient>& sensitivity,
                           std::optional<Vector> by_parameters) const {
  Vector& gradient = state.gradient;
  if (!sensitivity || !by_parameters) {
    gradient = envelope.empty() ? Vector(state.u.size()) : envelope_at(state.u).gradient(state.u);
    return;
  }
  gradient = std::move(*by_parameters);
  const Stage& stage = stages[0];
  if (stage.correction.process)
    stage.correction.process->add_gradient(state.x, sensitivity->by_outputs, gradient);
  if (problem->infers_noise_scale) gradient.back() = sensitivity->by_scale;
  for (std::size_t i = 0; i < gradient.size(); ++i)
    gradient[i] = problem->prior[i].pull_back(state.u[i], gradient[i]);
  for (const auto& [parameter, centre, width] : stage.guides) {
    const double z = (state.u[parameter] - centre) / width;
    gradient[parameter] = -(guide_freedom + 1) * z / (width * (guide_freedom + z * z));
  }
}

}  // namespace shoal::infer
