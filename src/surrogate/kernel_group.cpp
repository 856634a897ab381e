#include "surrogate/kernel_group.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/portable_math.hpp"
#include "surrogate/hyperparameter_search.hpp"

namespace shoal::surrogate {
namespace {

constexpr std::size_t max_searched_outputs = 63;

struct alignas(64) Buffer : std::array<double, max_points> {};

Vector to_latent(const OutputScale& scale, Vector values) {
  for (double& value : values) value = scale.to_latent(value);
  return values;
}

/// Which of a long output's entries choose its kernel. Each has a say in proportion to its range, so that
/// the round-off in a gauge's record before the wave has none.
std::vector<std::size_t> searched_outputs(const std::vector<OutputScale>& scales) {
  std::vector<std::size_t> chosen;
  Vector totals;
  for (const OutputScale& scale : scales) totals.push_back(scale.slope(0));
  std::partial_sum(totals.begin(), totals.end(), totals.begin());
  for (std::size_t i = 0; i < std::min(scales.size(), max_searched_outputs); ++i) {
    const double place = (static_cast<double>(i) + 0.5) / max_searched_outputs * totals.back();
    const std::size_t by_range = std::lower_bound(totals.begin(), totals.end() - 1, place) - totals.begin();
    chosen.push_back(scales.size() <= max_searched_outputs ? i : by_range);
  }
  return chosen;
}

std::vector<OutputScale> scales_of(const Vectors& columns, const GroupChoice& choice) {
  std::vector<OutputScale> scales;
  scales.reserve(choice.outputs.size());
  for (std::size_t k = 0; k < choice.outputs.size(); ++k)
    scales.emplace_back(columns[choice.outputs[k]], choice.knees[k]);
  return scales;
}

}  // namespace

KernelGroup KernelGroup::fit(const Vectors& points, const Vectors& columns, GroupChoice choice) {
  const std::vector<OutputScale> scales = scales_of(columns, choice);
  Vectors searched;
  for (const std::size_t k : searched_outputs(scales))
    searched.push_back(to_latent(scales[k], columns[choice.outputs[k]]));
  choice.hyperparameters = most_likely_hyperparameters(choice.hyperparameters.family, points, searched);
  return {points, columns, std::move(choice)};
}

KernelGroup::KernelGroup(const Vectors& points, const Vectors& columns, GroupChoice choice)
    : choice_(std::move(choice)),
      kernel_(choice_.hyperparameters.family, points, choice_.hyperparameters.length_scales),
      scales_(scales_of(columns, choice_)) {
  Vectors latents;
  for (std::size_t k = 0; k < scales_.size(); ++k)
    latents.push_back(to_latent(scales_[k], columns[choice_.outputs[k]]));
  MarginalLikelihood likelihood(points, latents);
  std::optional<Conditioned> process = likelihood.condition(choice_.hyperparameters);
  if (!process) throw InputError("the kernel's matrix is singular at these points");
  process_ = std::move(*process);
  inverse_root_->points = points;

  leave_one_out_ = likelihood.leave_one_out(process_);
  log_likelihood_ = -process_.cost;
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    const OutputScale& scale = scales_[k];
    const double log_unit = portable::log(scale.slope(0));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double own = latents[k][i];
      double& error = leave_one_out_[k][i];
      error = scale.knee() > 0 ? scale.to_value(own) - scale.to_value(own - error) : error * scale.slope(0);
      log_likelihood_ -= scale.knee() > 0 ? portable::log(scale.slope(own)) : log_unit;
    }
  }
}

double KernelGroup::latent(std::size_t k, const double* correlations) const {
  return process_.means[k] + dot(process_.weights.column(k), correlations, kernel_.padded_size());
}

double KernelGroup::slope(std::size_t k, const double* correlations) const {
  return scales_[k].slope(scales_[k].knee() > 0 ? latent(k, correlations) : 0);
}

void KernelGroup::add_prediction(std::span<const double> x, std::span<double> sums,
                                 std::span<double> variances) const {
  Buffer correlations;
  kernel_.correlate(x, 0, correlations.data());
  for (std::size_t k = 0; k < scales_.size(); ++k)
    sums[choice_.outputs[k]] += scales_[k].to_value(latent(k, correlations.data()));
  if (variances.empty()) return;
  const double share = unexplained(correlations.data()) + choice_.hyperparameters.nugget;
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    const double unit = slope(k, correlations.data());
    variances[choice_.outputs[k]] = unit * unit * process_.variances[k] * share;
  }
}

void KernelGroup::add_gradient(std::span<const double> x, std::span<const double> sens,
                               std::span<double> gradient) const {
  const std::size_t size = kernel_.padded_size();
  Buffer correlations;
  Buffer slopes;
  Buffer pulls;
  kernel_.correlate(x, 0, correlations.data(), slopes.data());
  std::fill_n(pulls.begin(), size, 0);
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    if (const double weight = sens[choice_.outputs[k]]; weight != 0)
      add_multiple(pulls.data(), weight * slope(k, correlations.data()), process_.weights.column(k), size);
  }
  multiply_each(pulls.data(), slopes.data(), size);
  for (std::size_t axis = 0; axis < x.size(); ++axis) {
    const double stretch = kernel_.stretch(axis);
    gradient[axis] += stretch * first_moment(pulls.data(), kernel_.axis(axis), x[axis] * stretch, size);
  }
}

void KernelGroup::add_slopes(std::span<const double> x, std::span<const double> direction,
                             std::span<double> sums) const {
  const std::size_t size = kernel_.padded_size();
  Buffer correlations;
  Buffer changes;
  kernel_.correlate(x, 0, correlations.data(), changes.data());
  for (std::size_t i = 0; i < size; ++i) {
    double approach = 0;
    for (std::size_t axis = 0; axis < x.size(); ++axis) {
      const double stretch = kernel_.stretch(axis);
      approach += (kernel_.axis(axis)[i] - x[axis] * stretch) * stretch * direction[axis];
    }
    changes[i] *= approach;
  }
  for (std::size_t k = 0; k < scales_.size(); ++k) {
    sums[choice_.outputs[k]] +=
        slope(k, correlations.data()) * dot(process_.weights.column(k), changes.data(), size);
  }
}

double KernelGroup::unexplained(const double* correlations) const {
  InverseRoot& root = *inverse_root_;
  std::call_once(root.split_tried,
                 [&] { root.split = SplitRoot::make(root.points, choice_.hyperparameters); });
  if (const auto share = root.split ? root.split->unexplained(correlations) : std::nullopt) return *share;
  std::call_once(root.made, [&] {
    const Vectors no_outputs;
    MarginalLikelihood likelihood(root.points, no_outputs);
    likelihood.condition(choice_.hyperparameters);
    root.upper = likelihood.take_inverse_root();
  });
  return std::max(0.0, 1 - squared_image(root.upper, correlations));
}

}  // namespace shoal::surrogate
