#include "infer/likelihood.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::infer {

bool Likelihood::accepts(const Vector& outputs) const {
  return std::ranges::all_of(
      outputs, [this](double value) { return std::isfinite(value) || (!has_data() && value < 0); });
}

double Likelihood::operator()(Vector outputs) const {
  return (has_data() ? -0.5 * noise_.distance_squared(std::move(outputs), observed_) : outputs[0]) /
         widening_;
}

Likelihood Likelihood::widened(double factor) const {
  Likelihood result = *this;
  if (has_data()) {
    result.noise_ = noise_.scaled(factor);
  } else {
    result.widening_ *= factor;
  }
  return result;
}

Likelihood Likelihood::with_output_errors(const Vector& variances) const {
  return has_data() ? Likelihood(observed_, noise_.plus_diagonal(variances)) : *this;
}

double Likelihood::disturbance(const Vector& variances) const {
  if (!has_data()) return variances[0] / (widening_ * widening_);
  double sum = 0;
  for (std::size_t i = 0; i < variances.size(); ++i) sum += variances[i] / noise_.variance(i);
  return sum;
}

}  // namespace shoal::infer
