#pragma once

#include "infer/covariance.hpp"

namespace shoal::infer {

/// How well a model's outputs explain the data.
class Likelihood {
 public:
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
  double operator()(Vector outputs) const;

  /// With the noise covariance multiplied, or equally the log-likelihood divided, by the factor.
  Likelihood widened(double factor) const;
  /// With independent errors of these variances in the outputs, on top of the noise.
  Likelihood with_output_errors(const Vector& variances) const;
  /// About how much variance such errors give the log-likelihood where the model fits the data.
  double disturbance(const Vector& variances) const;

 private:
  Vector observed_;
  Covariance noise_;
  double widening_ = 1;
};

}  // namespace shoal::infer
