#pragma once

#include "core/model.hpp"
#include "infer/prior.hpp"
#include "surrogate/gaussian_process.hpp"

namespace shoal::infer {

/// A Gaussian process over a problem's parameters, as a model. It stands in for a level, or for the
/// difference between two. Of a point that is longer than its prior, it reads the beginning.
class Emulator final : public Model {
 public:
  Emulator(Prior prior, const Vectors& points, const Vectors& values);

  void add_prediction(const Vector& x, Vector& sums) const;
  /// Adds the gradient of the predictions' weighted sum.
  void add_gradient(const Vector& x, const Vector& weights, Vector& sums) const;
  const Vectors& leave_one_out() const { return process_.leave_one_out(); }

  std::string name() const override { return "surrogate"; }
  Sizes input_sizes(const Json& /*config*/) const override { return {prior_.size()}; }
  Sizes output_sizes(const Json& /*config*/) const override { return {process_.outputs()}; }
  Vectors evaluate(const Vectors& inputs, const Json& config) const override;
  bool supports(Operation operation) const override {
    return operation == Operation::evaluate || operation == Operation::gradient;
  }
  Vector differentiate(Operation operation, const Derivative& derivative, const Vectors& inputs,
                       const Json& config) const override;

 private:
  Prior prior_;
  surrogate::GaussianProcess process_;
};

}  // namespace shoal::infer
