#include "explore/landscape.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "explore/descent.hpp"

namespace shoal::explore {
namespace {

/// Warp 0 is linear. The others are logarithms that bend at these quantiles of the values.
constexpr std::array knee_quantiles{1.0, 0.75, 0.4, 0.15};

/// A normal distribution for a logarithm, and that logarithm's bounds.
struct LogPrior {
  double centre;
  double sd;
  double low;
  double high;
};

std::vector<LogPrior> priors_for(std::size_t dimensions, bool is_noisy) {
  // Distances grow with the root of the dimension, and so must the length scales.
  std::vector priors(dimensions, LogPrior{std::log(0.4 * std::sqrt(dimensions)), 1.2, -5, 6});
  priors.push_back({std::log(is_noisy ? 1e-2 : 1e-6), 4, std::log(1e-11), std::log(is_noisy ? 30 : 1)});
  return priors;
}

Vector warped(Vector heights, double unit, bool is_warped) {
  for (double& height : heights) height = is_warped ? std::log1p(height / unit) : height / unit;
  return heights;
}

}  // namespace

std::optional<Landscape> Landscape::fit(Vectors points, const Vector& values, Tuning& tuning,
                                        const Options& options) {
  if (values.size() < 2) return std::nullopt;
  Landscape made;
  made.least_ = std::ranges::min(values);
  // Halved, so that the difference of any two finite values is finite.
  Vector heights = values;
  for (double& height : heights) height = height / 2 - made.least_ / 2;
  Vector sorted = heights;
  std::ranges::sort(sorted);
  if (!std::isnormal(sorted.back())) return std::nullopt;
  made.axes_ = options.axes;
  for (Vector& x : points) x = made.turned(x);
  for (const Vector& axis : transposed(points)) {
    const auto [low, high] = std::ranges::minmax(axis);
    made.extents_.push_back(high - low);
  }
  // Points that all lie on a face of the cube say nothing of the scale across it.
  const double widest = std::ranges::max(made.extents_);
  if (widest == 0) return std::nullopt;
  for (double& extent : made.extents_)
    extent = std::max(extent, (options.axes.empty() ? 0.03 : 1e-3) * widest);
  made.points_ = std::move(points);

  Vector units;
  Vectors latents;
  for (std::size_t warp = 0; warp < (options.may_warp ? knee_quantiles.size() : 1); ++warp) {
    const auto rank = static_cast<std::size_t>(knee_quantiles[warp] * static_cast<double>(sorted.size() - 1));
    const double above_ties = *std::ranges::upper_bound(sorted, 0.0);
    units.push_back(std::max({sorted[rank], above_ties, 1e-300 * sorted.back()}));
    latents.push_back(warped(heights, units.back(), warp > 0));
  }
  if (options.effort > 0 && latents.size() > 1 && !tuning.logs.empty()) {
    // One factorisation weighs all the warps, each by the density that it gives the values themselves.
    made.set_hyperparameters(tuning.logs);
    if (const auto all =
            surrogate::MarginalLikelihood(made.points_, latents).condition(made.hyperparameters_)) {
      Vector costs(latents.size());
      for (std::size_t warp = 0; warp < costs.size(); ++warp) {
        for (const double latent : latents[warp])
          costs[warp] += std::log(all->variances[warp]) / 2 + std::log(units[warp]) + (warp > 0 ? latent : 0);
      }
      tuning.warp = std::ranges::min_element(costs) - costs.begin();
    }
  }
  made.unit_ = units[tuning.warp];
  made.is_warped_ = tuning.warp > 0;
  made.latents_ = std::move(latents[tuning.warp]);
  made.tune(tuning, options);
  made.condition();
  made.variance_ = made.process_.variances[0];
  made.cost_ = made.process_.cost;
  for (const double latent : made.latents_)
    made.cost_ += std::log(made.unit_) + (made.is_warped_ ? latent : 0);
  return made;
}

Vector Landscape::turned(const Vector& x) const {
  Vector result = x;
  for (std::size_t k = 0; k < axes_.size(); ++k)
    result[k] = std::inner_product(x.begin(), x.end(), axes_[k].begin(), 0.0);
  return result;
}

Vector Landscape::turned_back(const Vector& slopes) const {
  if (axes_.empty()) return slopes;
  Vector result(slopes.size());
  for (std::size_t k = 0; k < axes_.size(); ++k) {
    for (std::size_t i = 0; i < result.size(); ++i) result[i] += slopes[k] * axes_[k][i];
  }
  return result;
}

void Landscape::set_hyperparameters(const Vector& logs) {
  hyperparameters_.length_scales = extents_;
  for (std::size_t i = 0; i < extents_.size(); ++i) hyperparameters_.length_scales[i] *= std::exp(logs[i]);
  hyperparameters_.nugget = std::exp(logs.back());
}

void Landscape::tune(Tuning& tuning, const Options& options) {
  const std::vector<LogPrior> priors = priors_for(extents_.size(), options.is_noisy);
  const bool is_cold = tuning.logs.empty();
  Box box;
  for (const LogPrior& prior : priors) {
    box.low.push_back(prior.low);
    box.high.push_back(prior.high);
    if (is_cold) tuning.logs.push_back(prior.centre);
  }
  if (is_cold || options.effort > 0) {
    const Vectors outputs{latents_};
    surrogate::MarginalLikelihood likelihood(points_, outputs);
    // The first step is the gradient itself, which this keeps modest.
    const double weight = 4 / static_cast<double>(points_.size());
    const auto cost = [&](const Vector& logs, Vector& gradient) {
      set_hyperparameters(logs);
      const auto process = likelihood.condition(hyperparameters_);
      if (!process) return 1e4;
      gradient = likelihood.gradient(*process);
      double sum = process->cost;
      for (std::size_t i = 0; i < logs.size(); ++i) {
        const double z = (logs[i] - priors[i].centre) / priors[i].sd;
        sum += z * z / 2;
        gradient[i] = weight * (gradient[i] + z / priors[i].sd);
      }
      return weight * sum;
    };
    tuning.logs = descend(cost, tuning.logs, box, is_cold ? 30 : options.effort, 0.02 * weight).point;
  }
  set_hyperparameters(tuning.logs);
}

void Landscape::condition() {
  const Vectors outputs{latents_};
  surrogate::MarginalLikelihood likelihood(points_, outputs);
  for (; hyperparameters_.nugget < 1e6; hyperparameters_.nugget *= 10) {
    if (auto process = likelihood.condition(hyperparameters_)) {
      process_ = std::move(*process);
      inverse_root_ = likelihood.take_inverse_root();
      kernel_.emplace(hyperparameters_.family, points_, hyperparameters_.length_scales);
      return;
    }
  }
  throw Error("no Gaussian process fits the values of this search");
}

void Landscape::assume(const Vectors& points, const Vector& latents) {
  if (points.empty()) return;
  for (const Vector& x : points) points_.push_back(turned(x));
  latents_.insert(latents_.end(), latents.begin(), latents.end());
  condition();
}

double Landscape::mean_at(const Vector& x) const {
  Vector correlations(kernel_->padded_size());
  kernel_->correlate(turned(x), 0, correlations.data());
  return process_.means[0] +
         surrogate::dot(process_.weights.column(0), correlations.data(), correlations.size());
}

Landscape::Belief Landscape::at(const Vector& point, bool with_slopes) const {
  using namespace surrogate;
  const Vector x = turned(point);
  const std::size_t size = kernel_->padded_size();
  Vector correlations(size);
  Vector slopes(with_slopes ? size : 0);
  kernel_->correlate(x, 0, correlations.data(), with_slopes ? slopes.data() : nullptr);
  const double* weights = process_.weights.column(0);
  const double share = std::max(1 - squared_image(inverse_root_, correlations.data()), 1e-15);
  Belief belief{.mean = process_.means[0] + dot(weights, correlations.data(), size),
                .sd = std::sqrt(variance_ * share)};
  if (!with_slopes) return belief;

  Vector solved(size);
  for (std::size_t j = 0; j < points_.size(); ++j) {
    const double* column = inverse_root_.column(j);
    add_multiple(solved.data(), dot(column, correlations.data(), padded(j + 1)), column, padded(j + 1));
  }
  multiply_each(solved.data(), slopes.data(), size);
  multiply_each(slopes.data(), weights, size);
  for (std::size_t axis = 0; axis < x.size(); ++axis) {
    const double stretch = kernel_->stretch(axis);
    const auto along = [&](const Vector& pulls) {
      return stretch * first_moment(pulls.data(), kernel_->axis(axis), x[axis] * stretch, size);
    };
    belief.mean_slopes.push_back(along(slopes));
    belief.sd_slopes.push_back(-variance_ / belief.sd * along(solved));
  }
  return {belief.mean, belief.sd, turned_back(belief.mean_slopes), turned_back(belief.sd_slopes)};
}

double Landscape::smoothed(std::size_t point) const {
  return latents_[point] - hyperparameters_.nugget * process_.weights(point, 0);
}

double Landscape::value_of(double latent) const {
  return least_ + 2 * (unit_ * (is_warped_ ? std::expm1(latent) : latent));
}

double Landscape::noise_sd() const {
  return std::sqrt(variance_ * hyperparameters_.nugget);
}

}  // namespace shoal::explore
