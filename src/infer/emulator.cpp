#include "infer/emulator.hpp"

namespace shoal::infer {
namespace {

Vectors on_even_scale(const Prior& prior, Vectors points) {
  for (Vector& point : points) point = prior.even_scale(std::move(point));
  return points;
}

}  // namespace

Emulator::Emulator(Prior prior, const Vectors& points, const Vectors& values)
    : prior_(std::move(prior)), process_(on_even_scale(prior_, points), values) {}

Vectors Emulator::evaluate(const Vectors& inputs, const Json& /*config*/) const {
  Vectors outputs(1);
  outputs[0].resize(process_.outputs());
  add_prediction(inputs[0], outputs[0]);
  return outputs;
}

}  // namespace shoal::infer
