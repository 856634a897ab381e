#include "infer/likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "core/portable_math.hpp"

namespace shoal::infer {
namespace {

/// An error with less than this share of the noise's variance is not worth its arithmetic.
constexpr double negligible_error = 0.01;

}  // namespace

bool Likelihood::accepts(const Vector& outputs) const {
  return std::ranges::all_of(
      outputs, [this](double value) { return std::isfinite(value) || (!has_data() && value < 0); });
}

double Likelihood::chi_square(const Vector& outputs, double scale) const {
  return noise_.distance_squared(outputs, observed_) / (scale * scale);
}

double Likelihood::operator()(const Vector& outputs, double scale) const {
  if (!has_data()) return outputs[0] / widening_;
  thread_local Vector misfit;
  misfit = outputs;
  add_multiple(-1, observed_, misfit);
  noise_.whiten(misfit);

  // The variance is v along every direction but the errors' axes, which add their own.
  const double v = scale * scale;
  double squares = dot(misfit, misfit);
  double log_determinant = 0;
  for (const Axis& axis : error_axes_) {
    const double along = dot(axis.direction, misfit);
    squares -= along * along * axis.variance / (v + axis.variance);
    if (scale != 1) log_determinant += portable::log((1 + axis.variance / v) / (1 + axis.variance));
  }
  if (scale != 1) log_determinant += static_cast<double>(misfit.size()) * portable::log(v);
  return -0.5 * (squares / v + log_determinant / widening_);
}

Likelihood::Gradient Likelihood::gradient(const Vector& outputs, double scale) const {
  if (!has_data()) return {{1 / widening_}};
  const double v = scale * scale;
  Vector pull = observed_;
  add_multiple(-1, outputs, pull);
  noise_.whiten(pull);
  auto trace = static_cast<double>(pull.size());
  for (const Axis& axis : error_axes_) {
    const double share = axis.variance / (v + axis.variance);
    add_multiple(-share * dot(axis.direction, pull), axis.direction, pull);
    trace -= share;
  }
  for (double& entry : pull) entry /= v;
  const double by_scale = scale * dot(pull, pull) - trace / (scale * widening_);
  noise_.whiten_transposed(pull);
  return {std::move(pull), by_scale};
}

Likelihood Likelihood::widened(double factor) const {
  Likelihood result = *this;
  result.noise_ = noise_.scaled(factor);
  result.widening_ *= factor;
  return result;
}

Likelihood Likelihood::with_output_errors(Vectors errors, double scale) const {
  Likelihood result = *this;
  if (!has_data()) return result;
  for (Vector& error : errors) noise_.whiten(error);
  result.error_axes_ = principal_axes(errors, negligible_error * scale * scale);
  return result;
}

double Likelihood::disturbance(const Vectors& errors, double scale) const {
  const Vector none(outputs());
  double sum = 0;
  for (const Vector& error : errors) {
    sum += has_data() ? noise_.distance_squared(error, none) / (scale * scale)
                      : std::pow(error[0] / widening_, 2);
  }
  return sum / static_cast<double>(errors.size());
}

}  // namespace shoal::infer
