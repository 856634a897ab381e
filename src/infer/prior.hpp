#pragma once

#include <limits>

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace shoal::infer {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The prior of one parameter. Chains move in a free coordinate u, which covers the real line as the
/// parameter x covers its support, so a bound neither blocks nor slows them.
class Distribution {
 public:
  static Distribution uniform(double low, double high);
  static Distribution normal(double mean, double sd);
  static Distribution lognormal(double mu, double sigma);
  static Distribution half_normal(double sd);
  static Distribution half_cauchy(double scale);

  /// The same, cut to an interval. Throws InputError if that leaves no probability.
  Distribution bounded(double low, double high) const;

  /// The same on the whole numbers within the bounds, ends included. The bounds move out to halfway, and
  /// every x is rounded, while u stays continuous. Throws InputError unless there are two such numbers.
  Distribution whole() const;
  Distribution unrounded() const;
  bool is_whole() const { return is_whole_; }
  /// The nearest value that it can take.
  double nearest(double x) const;

  double lower_bound() const { return low_; }
  double upper_bound() const { return high_; }
  /// Up to a constant; minus infinity outside the support. For a whole number, the log probability.
  double log_density(double x) const;
  double quantile(double probability) const;
  /// The scale on which models are likely to vary evenly: the logarithm for heavy positive tails.
  double even_scale(double x) const;
  double from_even_scale(double even) const;
  double even_scale_slope(double x) const;

  struct Placed {
    double x;
    double log_density;  ///< Of u, up to a constant; minus infinity if x rounds onto a bound.
  };
  Placed place(double u) const;
  double free_coordinate(double x) const;
  /// The slope in u of the log posterior, given that of the log-likelihood in x.
  double pull_back(double u, double likelihood_slope) const;

 private:
  enum class Family { uniform, normal, lognormal, cauchy };

  /// The map from u to y, which is x or, for the lognormal, its logarithm.
  struct Chart {
    double y;
    double log_slope;  // Up to a constant.
  };

  Distribution(Family family, double location, double scale, double low, double high);
  Chart chart(double u) const;
  double smooth_log_density(double x) const;
  double to_y(double x) const;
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
  // The bounds on y that the chart respects; infinite if they are too far away to matter.
  double chart_low_;
  double chart_high_;
  bool is_whole_ = false;
};

/// Independent parameters.
class Prior {
 public:
  Prior() = default;
  explicit Prior(std::vector<Distribution> parameters);

  std::size_t size() const { return parameters_.size(); }
  const Distribution& operator[](std::size_t index) const { return parameters_[index]; }
  Prior subset(const Sizes& indices) const;

  double log_density(const Vector& x) const;
  /// Maps a point of the unit cube to the point with those quantiles.
  Vector quantiles(Vector probabilities) const;
  Vector draw(RandomStream& random) const;

  /// Fills `x` from the free coordinates, and returns their log density.
  double place(const Vector& u, Vector& x) const;
  Vector free_coordinates(Vector x) const;
  /// The normal distribution that u follows: exactly for uniform priors and for normal and lognormal
  /// ones without bounds, and roughly for the rest.
  const Vector& free_means() const { return free_means_; }
  const Vector& free_sds() const { return free_sds_; }

 private:
  std::vector<Distribution> parameters_;
  Vector free_means_;
  Vector free_sds_;
};

}  // namespace shoal::infer
