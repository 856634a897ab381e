#pragma once

#include "core/model.hpp"
#include "tsunami/simulator.hpp"

namespace shoal::tsunami {

/// From the source's shift (x, y) in metres to every gauge's peak time in minutes, then every peak
/// height in metres; both are NaN for a gauge with no peak. The config {"level": n} picks a level,
/// and {"gauge": name} asks for a GaugeSeries instead.
class ForwardModel : public Model {
 public:
  ForwardModel(Scenario scenario, int threads, hyperbolic::Ranks& ranks = hyperbolic::single_rank())
      : simulator_(std::move(scenario), threads, ranks) {}

  std::string name() const override { return "forward"; }
  Sizes input_sizes(const Json& config) const override;
  Sizes output_sizes(const Json& config) const override;
  Vectors evaluate(const Vectors& inputs, const Json& config) const override;

 private:
  std::size_t level(const Json& config) const;

  Simulator simulator_;
};

}  // namespace shoal::tsunami
