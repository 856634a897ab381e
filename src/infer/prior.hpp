#pragma once

#include <limits>

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace shoal::infer {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The prior of one parameter.
class Distribution {
 public:
  static Distribution uniform(double low, double high);
  static Distribution normal(double mean, double sd);
  static Distribution lognormal(double mu, double sigma);
  static Distribution half_normal(double sd);
  static Distribution half_cauchy(double scale);

  /// The same, cut to an interval. Throws InputError if that leaves no probability.
  Distribution bounded(double low, double high) const;

  /// Up to a constant; minus infinity outside the support.
  double log_density(double x) const;
  double quantile(double probability) const;
  /// The scale on which models are likely to vary evenly: the logarithm for heavy positive tails.
  double even_scale(double x) const;

 private:
  enum class Family { uniform, normal, lognormal, cauchy };

  Distribution(Family family, double location, double scale, double low, double high);
  double standardise(double x) const;
  double standard_cdf(double z) const;

  Family family_;
  double location_;
  double scale_;
  double low_;
  double high_;
  // An interval in the upper tail is handled as its mirror image, where probabilities keep their digits.
  double mirror_;
  double cdf_low_;
  double cdf_high_;
};

/// Independent parameters.
class Prior {
 public:
  Prior() = default;
  explicit Prior(std::vector<Distribution> parameters) : parameters_(std::move(parameters)) {}

  std::size_t size() const { return parameters_.size(); }
  double log_density(const Vector& x) const;
  /// Maps a point of the unit cube to the point with those quantiles.
  Vector quantiles(Vector probabilities) const;
  Vector draw(RandomStream& random) const;
  Vector even_scale(Vector x) const;

 private:
  std::vector<Distribution> parameters_;
};

}  // namespace shoal::infer
