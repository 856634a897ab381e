#pragma once

#include <optional>

#include "surrogate/marginal_likelihood.hpp"

namespace shoal::explore {

/// A Gaussian process made for searching: it is fitted again for each new point, from where the last fit
/// ended, with priors that keep it sensible on few points. It models a latent value, which rises with the
/// true one and may compress the high ones.
class Landscape {
 public:
  /// What one fit hands to the next.
  struct Tuning {
    Vector logs;  ///< Of each length scale over the points' extent, and of the nugget. Empty at first.
    std::size_t warp = 0;
  };

  struct Options {
    bool is_noisy = false;
    bool may_warp = true;
    Vectors
        axes;  ///< Rows that give the coordinates to which the length scales apply. None for the cube's own.
    int effort = 0;  ///< How many likelihoods the tuning may try.
  };

  /// Of the latent value without its noise.
  struct Belief {
    double mean;
    double sd;
    Vector mean_slopes;
    Vector sd_slopes;
  };

  /// Nothing if the values are all alike.
  static std::optional<Landscape> fit(Vectors points, const Vector& values, Tuning& tuning,
                                      const Options& options);

  double mean_at(const Vector& x) const;
  Belief at(const Vector& point, bool with_slopes = false) const;
  /// The mean at one of the fitted points.
  double smoothed(std::size_t point) const;
  double value_of(double latent) const;
  double noise_sd() const;
  /// The negative log likelihood of the fitted values, up to a constant.
  double cost() const { return cost_; }
  const Vector& length_scales() const { return hyperparameters_.length_scales; }

  /// Goes on as if these latent values had been seen too, with the same hyperparameters.
  void assume(const Vectors& points, const Vector& latents);

 private:
  Landscape() = default;
  void tune(Tuning& tuning, const Options& options);
  void set_hyperparameters(const Vector& logs);
  void condition();
  Vector turned(const Vector& x) const;
  Vector turned_back(const Vector& slopes) const;

  Vectors axes_;
  Vectors points_;
  Vector extents_;
  double least_ = 0;
  double unit_ = 1;
  bool is_warped_ = false;
  Vector latents_;
  surrogate::Hyperparameters hyperparameters_;
  std::optional<surrogate::Kernel> kernel_;
  surrogate::Conditioned process_;
  surrogate::Matrix inverse_root_;
  double variance_ = 0;
  double cost_ = 0;
};

}  // namespace shoal::explore
