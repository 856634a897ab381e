#include "infer/prior.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "infer/normal.hpp"

namespace shoal::infer {

Distribution::Distribution(Family family, double location, double scale, double low, double high)
    : family_(family),
      location_(location),
      scale_(scale),
      low_(low),
      high_(high),
      mirror_(standardise(low) > 0 ? -1 : 1),
      cdf_low_(standard_cdf(mirror_ * standardise(low))),
      cdf_high_(standard_cdf(mirror_ * standardise(high))) {
  if (!(scale > 0 && scale < infinity)) throw InputError("the prior's width must be finite and above 0");
  if (!(low < high) || cdf_low_ == cdf_high_) throw InputError("the bounds leave the prior no probability");
}

Distribution Distribution::uniform(double low, double high) {
  return {Family::uniform, low, high - low, low, high};
}

Distribution Distribution::normal(double mean, double sd) {
  return {Family::normal, mean, sd, -infinity, infinity};
}

Distribution Distribution::lognormal(double mu, double sigma) {
  return {Family::lognormal, mu, sigma, 0, infinity};
}

Distribution Distribution::half_normal(double sd) {
  return {Family::normal, 0, sd, 0, infinity};
}

Distribution Distribution::half_cauchy(double scale) {
  return {Family::cauchy, 0, scale, 0, infinity};
}

Distribution Distribution::bounded(double low, double high) const {
  return {family_, location_, scale_, std::max(low, low_), std::min(high, high_)};
}

double Distribution::standardise(double x) const {
  return ((family_ == Family::lognormal ? std::log(x) : x) - location_) / scale_;
}

double Distribution::standard_cdf(double z) const {
  if (family_ == Family::uniform) return z;
  if (family_ == Family::cauchy) return std::atan2(1, -z) / std::numbers::pi;
  return normal_cdf(z);
}

double Distribution::log_density(double x) const {
  if (!(x > low_ && x < high_)) return -infinity;
  if (family_ == Family::uniform) return 0;
  const double z = standardise(x);
  if (family_ == Family::cauchy) return -std::log1p(z * z);
  return -0.5 * z * z - (family_ == Family::lognormal ? std::log(x) : 0);
}

double Distribution::quantile(double probability) const {
  double z = std::lerp(cdf_low_, cdf_high_, probability);
  if (family_ == Family::cauchy) {
    z = -1 / std::tan(std::numbers::pi * z);
  } else if (family_ != Family::uniform) {
    z = normal_quantile(std::clamp(z, std::numeric_limits<double>::min(), 1 - 0x1p-53));
  }
  const double x = location_ + scale_ * mirror_ * z;
  return std::clamp(family_ == Family::lognormal ? std::exp(x) : x, std::nextafter(low_, high_),
                    std::nextafter(high_, low_));
}

double Distribution::even_scale(double x) const {
  if (family_ == Family::lognormal) return std::log(x);
  return family_ == Family::cauchy ? std::log1p(x / scale_) : x;
}

double Prior::log_density(const Vector& x) const {
  double sum = 0;
  for (std::size_t i = 0; i < size(); ++i) sum += parameters_[i].log_density(x[i]);
  return sum;
}

Vector Prior::quantiles(Vector probabilities) const {
  for (std::size_t i = 0; i < size(); ++i) probabilities[i] = parameters_[i].quantile(probabilities[i]);
  return probabilities;
}

Vector Prior::draw(RandomStream& random) const {
  Vector probabilities(size());
  for (double& probability : probabilities) probability = random.uniform();
  return quantiles(std::move(probabilities));
}

Vector Prior::even_scale(Vector x) const {
  for (std::size_t i = 0; i < size(); ++i) x[i] = parameters_[i].even_scale(x[i]);
  return x;
}

}  // namespace shoal::infer
