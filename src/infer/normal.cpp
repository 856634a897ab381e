#include "infer/normal.hpp"

#include <cmath>
#include <numbers>

#include "core/portable_math.hpp"

namespace shoal::infer {

double normal_cdf(double z) {
  return 0.5 * portable::erfc(-z / std::numbers::sqrt2);
}

/// A guess good to 4.5e-4 (Abramowitz and Stegun, 26.2.23), then two of Halley's steps.
double normal_quantile(double probability) {
  if (probability == 0.5) return 0;
  if (probability > 0.5) return -normal_quantile(1 - probability);
  const double t = std::sqrt(-2 * portable::log(probability));
  double z =
      (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
  for (int step = 0; step < 2; ++step) {
    const double newton =
        (normal_cdf(z) - probability) * std::sqrt(2 * std::numbers::pi) * portable::exp(z * z / 2);
    z -= newton / (1 + z * newton / 2);
  }
  return z;
}

}  // namespace shoal::infer
