#include "infer/prior.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "core/portable_math.hpp"
#include "infer/normal.hpp"

namespace shoal::infer {
namespace {

/// A chart that spanned bounds this many scales away would lose the digits that matter.
constexpr double remote = 1e6;

}  // namespace

Distribution::Distribution(Family family, double location, double scale, double low, double high)
    : family_(family),
      location_(location),
      scale_(scale),
      low_(low),
      high_(high),
      mirror_(standardise(low) > 0 ? -1 : 1),
      cdf_low_(standard_cdf(mirror_ * standardise(low))),
      cdf_high_(standard_cdf(mirror_ * standardise(high))),
      chart_low_(standardise(low) > -remote ? to_y(low) : -infinity),
      chart_high_(standardise(high) < remote ? to_y(high) : infinity) {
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

Distribution Distribution::whole() const {
  const double first = std::ceil(family_ == Family::lognormal ? std::max(low_, 1.0) : low_);
  const double last = std::floor(high_);
  if (!(first < last)) throw InputError("the prior must hold at least two whole numbers");
  const double low = family_ == Family::cauchy ? std::max(first - 0.5, 0.0) : first - 0.5;
  Distribution rounded = family_ == Family::uniform
                             ? uniform(low, last + 0.5)
                             : Distribution(family_, location_, scale_, low, last + 0.5);
  rounded.is_whole_ = true;
  return rounded;
}

Distribution Distribution::unrounded() const {
  return {family_, location_, scale_, low_, high_};
}

double Distribution::nearest(double x) const {
  return is_whole_ ? std::round(x) + 0.0 : x;  // The sum turns -0 into 0.
}

double Distribution::to_y(double x) const {
  return family_ == Family::lognormal ? portable::log(x) : x;
}

double Distribution::standardise(double x) const {
  return (to_y(x) - location_) / scale_;
}

double Distribution::standard_cdf(double z) const {
  if (family_ == Family::uniform) return z;
  if (family_ == Family::cauchy)
    return (z < 0 ? portable::atan(-1 / z) : std::numbers::pi / 2 + portable::atan(z)) / std::numbers::pi;
  return normal_cdf(z);
}

double Distribution::log_density(double x) const {
  if (!is_whole_) return smooth_log_density(x);
  const double from = std::max(x - 0.5, low_);
  const double to = std::min(x + 0.5, high_);
  if (!(from < to)) return -infinity;
  if (family_ == Family::uniform) return 0;
  const double side = standardise(from) > 0 ? -1 : 1;
  return portable::log(
      std::abs(standard_cdf(side * standardise(to)) - standard_cdf(side * standardise(from))));
}

double Distribution::smooth_log_density(double x) const {
  if (!(x > low_ && x < high_)) return -infinity;
  if (family_ == Family::uniform) return 0;
  const double z = standardise(x);
  if (family_ == Family::cauchy) return -portable::log1p(z * z);
  return -0.5 * z * z - (family_ == Family::lognormal ? portable::log(x) : 0);
}

double Distribution::quantile(double probability) const {
  double z = std::lerp(cdf_low_, cdf_high_, probability);
  if (family_ == Family::cauchy) {
    z = -1 / portable::tan(std::numbers::pi * z);
  } else if (family_ != Family::uniform) {
    z = normal_quantile(std::clamp(z, std::numeric_limits<double>::min(), 1 - 0x1p-53));
  }
  const double x = location_ + scale_ * mirror_ * z;
  return nearest(std::clamp(family_ == Family::lognormal ? portable::exp(x) : x, std::nextafter(low_, high_),
                            std::nextafter(high_, low_)));
}

double Distribution::even_scale(double x) const {
  if (family_ == Family::lognormal) return portable::log(x);
  return family_ == Family::cauchy ? portable::log1p(x / scale_) : x;
}

double Distribution::from_even_scale(double even) const {
  if (family_ == Family::lognormal) return portable::exp(even);
  return family_ == Family::cauchy ? scale_ * portable::expm1(even) : even;
}

double Distribution::even_scale_slope(double x) const {
  if (family_ == Family::lognormal) return 1 / x;
  return family_ == Family::cauchy ? 1 / (scale_ + x) : 1;
}

Distribution::Chart Distribution::chart(double u) const {
  const bool below = chart_low_ > -infinity;
  const bool above = chart_high_ < infinity;
  if (below && above) {
    // Measured from the nearer bound, where the digits are needed.
    const double inside = (chart_high_ - chart_low_) * normal_cdf(-std::abs(u));
    return {u < 0 ? chart_low_ + inside : chart_high_ - inside, -0.5 * u * u};
  }
  if (below) return {chart_low_ + scale_ * portable::exp(u), u};
  if (above) return {chart_high_ - scale_ * portable::exp(-u), -u};
  return {location_ + scale_ * u, 0};
}

double Distribution::free_coordinate(double x) const {
  const auto gap = [](double width) { return std::max(width, std::numeric_limits<double>::min()); };
  const double y = to_y(is_whole_ ? std::max(x, low_ + 0.25) : x);  // A half-Cauchy's 0 lies on its bound.
  const double from_low = y - chart_low_;
  const double from_high = chart_high_ - y;
  if (from_low < infinity && from_high < infinity) {
    const double u = normal_quantile(gap(std::min(from_low, from_high) / (chart_high_ - chart_low_)));
    return from_low < from_high ? u : -u;
  }
  if (from_low < infinity) return portable::log(gap(from_low / scale_));
  if (from_high < infinity) return -portable::log(gap(from_high / scale_));
  return (y - location_) / scale_;
}

Distribution::Placed Distribution::place(double u) const {
  const auto [y, log_slope] = chart(u);
  if (family_ != Family::lognormal) return {nearest(y), smooth_log_density(y) + log_slope};
  const double x = portable::exp(y);
  return {nearest(x), x > low_ && x < high_ ? smooth_log_density(x) + y + log_slope : -infinity};
}

double Distribution::pull_back(double u, double likelihood_slope) const {
  const auto [y, log_slope] = chart(u);
  const double z = (y - location_) / scale_;
  double slope = family_ == Family::lognormal ? likelihood_slope * portable::exp(y) : likelihood_slope;
  if (family_ != Family::uniform) slope -= (family_ == Family::cauchy ? 2 * z / (1 + z * z) : z) / scale_;

  const bool below = chart_low_ > -infinity;
  const bool above = chart_high_ < infinity;
  if (below && above) {
    return slope * portable::exp(log_slope) * (chart_high_ - chart_low_) / std::sqrt(2 * std::numbers::pi) -
           u;
  }
  return slope * portable::exp(log_slope) * scale_ + (below ? 1 : 0) - (above ? 1 : 0);
}

Prior::Prior(std::vector<Distribution> parameters) : parameters_(std::move(parameters)) {
  for (const Distribution& given : parameters_) {
    const Distribution parameter = given.unrounded();
    const double low = parameter.free_coordinate(parameter.quantile(normal_cdf(-1)));
    const double high = parameter.free_coordinate(parameter.quantile(normal_cdf(1)));
    free_means_.push_back((low + high) / 2);
    free_sds_.push_back((high - low) / 2);
  }
}

Prior Prior::subset(const Sizes& indices) const {
  std::vector<Distribution> chosen;
  for (const std::size_t index : indices) chosen.push_back(parameters_[index]);
  return Prior(std::move(chosen));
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

double Prior::place(const Vector& u, Vector& x) const {
  x.resize(size());
  double sum = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    const Distribution::Placed placed = parameters_[i].place(u[i]);
    x[i] = placed.x;
    sum += placed.log_density;
  }
  return std::isnan(sum) ? -infinity : sum;
}

Vector Prior::free_coordinates(Vector x) const {
  for (std::size_t i = 0; i < size(); ++i) x[i] = parameters_[i].free_coordinate(x[i]);
  return x;
}

}  // namespace shoal::infer
