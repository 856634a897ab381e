#pragma once

#include "infer/covariance.hpp"

namespace shoal::infer {

/// How well a model's outputs explain the data. A `scale` multiplies the noise's standard deviations.
class Likelihood {
 public:
  struct Gradient {
    Vector by_outputs;
    double by_scale = 0;
  };

  /// For a model whose one output is the log-likelihood itself.
  Likelihood() = default;
  /// Gaussian noise around the observed values.
  Likelihood(Vector observed, Covariance noise) : observed_(std::move(observed)), noise_(std::move(noise)) {}

  bool has_data() const { return !observed_.empty(); }
  /// How many numbers the model must return.
  std::size_t outputs() const { return has_data() ? observed_.size() : 1; }
  const Vector& observed() const { return observed_; }
  const Covariance& noise() const { return noise_; }

  /// Whether the outputs say anything. A log-likelihood of minus infinity does; NaN does not.
  bool accepts(const Vector& outputs) const;
  /// The log-likelihood, up to a constant, of outputs that it accepts.
  double operator()(const Vector& outputs, double scale = 1) const;
  Gradient gradient(const Vector& outputs, double scale) const;
  /// The squared distance of the outputs from the data, in units of the noise.
  double chi_square(const Vector& outputs, double scale) const;

  /// With the log-likelihood divided by the factor, as if the noise covariance were multiplied by it.
  Likelihood widened(double factor) const;
  /// With errors like these in the outputs, on top of the noise. Their covariance is kept as a few
  /// principal axes, so the cost stays linear in the number of outputs.
  Likelihood with_output_errors(Vectors errors, double scale) const;
  /// About how much variance such errors give the log-likelihood where the model fits the data.
  double disturbance(const Vectors& errors, double scale) const;

 private:
  Vector observed_;
  Covariance noise_;
  std::vector<Axis> error_axes_;  // In coordinates where the noise is white.
  double widening_ = 1;
};

}  // namespace shoal::infer
