#include "infer/emulator.hpp"

namespace shoal::infer {
namespace {

/// The result lasts until the next call.
const Vector& on_even_scale(const Prior& prior, const Vector& x) {
  thread_local Vector even;
  even.resize(prior.size());
  for (std::size_t i = 0; i < even.size(); ++i) even[i] = prior[i].even_scale(x[i]);
  return even;
}

Vectors all_on_even_scale(const Prior& prior, Vectors points) {
  for (Vector& point : points) point = on_even_scale(prior, point);
  return points;
}

}  // namespace

Emulator::Emulator(Prior prior, const Vectors& points, const Vectors& values)
    : prior_(std::move(prior)), process_(all_on_even_scale(prior_, points), values) {}

void Emulator::add_prediction(const Vector& x, Vector& sums) const {
  process_.add_prediction(on_even_scale(prior_, x), sums);
}

void Emulator::add_gradient(const Vector& x, const Vector& weights, Vector& sums) const {
  Vector slopes(prior_.size());
  process_.add_gradient(on_even_scale(prior_, x), weights, slopes);
  for (std::size_t i = 0; i < slopes.size(); ++i) sums[i] += slopes[i] * prior_[i].even_scale_slope(x[i]);
}

Vectors Emulator::evaluate(const Vectors& inputs, const Json& /*config*/) const {
  Vectors outputs(1);
  outputs[0].resize(process_.outputs());
  add_prediction(inputs[0], outputs[0]);
  return outputs;
}

Vector Emulator::differentiate(Operation /*operation*/, const Derivative& derivative, const Vectors& inputs,
                               const Json& /*config*/) const {
  Vector gradient(prior_.size());
  add_gradient(inputs[0], derivative.sens, gradient);
  return gradient;
}

}  // namespace shoal::infer
