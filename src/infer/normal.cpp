#include "infer/normal.hpp"

#include <cmath>
#include <numbers>

#include "core/portable_math.hpp"

namespace shoal::infer {

double normal_cdf(double z) {
  return 0.5 * portable::erfc(-z / std::numbers::sqrt2);
}

/// A guess good to 4.5e-4 (Abramowitz and Stegun, 26.2.23), then one of Halley's steps, which cubes that
/// error.
double normal_quantile(double probability) {
  if (probability == 0.5) return 0;
  if (probability > 0.5) return -normal_quantile(1 - probability);
  const double t = std::sqrt(-2 * portable::log(probability));
  const double z =
      (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
  const double newton =
      (normal_cdf(z) - probability) * std::sqrt(2 * std::numbers::pi) * portable::exp(z * z / 2);
  return z - newton / (1 + z * newton / 2);
}

}  // namespace shoal::infer
