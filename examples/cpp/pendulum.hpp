#pragma once

#include <cmath>
#include <shoal/model.hpp>

/// From a pendulum's length and damping to its angle after 1, 2, 3 and 4 seconds.
class Pendulum final : public shoal::Model {
 public:
  std::string name() const override { return "forward"; }
  shoal::Sizes input_sizes(const shoal::Json& /*config*/) const override { return {2}; }
  shoal::Sizes output_sizes(const shoal::Json& /*config*/) const override { return {4}; }

  shoal::Vectors evaluate(const shoal::Vectors& inputs, const shoal::Json& config) const override {
    const double length = inputs[0][0], damping = inputs[0][1];
    if (length <= 0) throw shoal::InputError("a length of {} m is too short", length);
    const double steps = config.find("steps") ? config.at("steps").number() : 1000;  // In a second.
    double angle = 0.5, speed = 0;
    shoal::Vector angles;
    while (angles.size() < 4) {
      for (int step = 0; step < steps; ++step) {
        speed -= (9.81 / length * std::sin(angle) + damping * speed) / steps;
        angle += speed / steps;
      }
      angles.push_back(angle);
    }
    return {angles};
  }
};
