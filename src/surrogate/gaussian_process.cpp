#include "surrogate/gaussian_process.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "surrogate/hyperparameter_search.hpp"

namespace shoal::surrogate {

GaussianProcess::GaussianProcess(const Vectors& points, const Vectors& values)
    : means_(values.front()), leave_one_out_(means_.size(), Vector(points.size())) {
  if (points.size() > max_points) {
    throw InputError("a Gaussian process takes at most {} points, not {}", max_points, points.size());
  }
  std::vector<std::size_t> varying;
  for (std::size_t output = 0; output < outputs(); ++output) {
    if (std::ranges::any_of(values, [&](const Vector& row) { return row[output] != means_[output]; })) {
      varying.push_back(output);
    }
  }
  if (varying.size() > max_separate_kernels) {
    fit(points, values, varying);
  } else {
    for (const std::size_t output : varying) fit(points, values, {output});
  }
}

void GaussianProcess::fit(const Vectors& points, const Vectors& values,
                          const std::vector<std::size_t>& outputs) {
  // Taking out the first value keeps a large offset from drowning the variation in round-off.
  Vectors columns(outputs.size());
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    for (const Vector& row : values) columns[k].push_back(row[outputs[k]] - means_[outputs[k]]);
  }
  const Hyperparameters best = most_likely_hyperparameters(points, columns);
  Conditioned process = condition(points, columns, best).value();
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    means_[outputs[k]] += process.means[k];
    leave_one_out_[outputs[k]] = std::move(process.leave_one_out[k]);
  }
  groups_.push_back({Matern(points, best.length_scales), outputs, std::move(process.weights)});
}

void GaussianProcess::add_prediction(std::span<const double> x, std::span<double> sums) const {
  for (std::size_t output = 0; output < outputs(); ++output) sums[output] += means_[output];
  alignas(64) std::array<double, max_points> correlations;
  for (const Group& group : groups_) {
    group.kernel.correlate(x, 0, correlations.data());
    for (std::size_t k = 0; k < group.outputs.size(); ++k) {
      const auto weights = Eigen::VectorXd::Map(group.weights[k].data(), std::ssize(group.weights[k]));
      sums[group.outputs[k]] += weights.dot(Eigen::VectorXd::Map(correlations.data(), weights.size()));
    }
  }
}

}  // namespace shoal::surrogate
