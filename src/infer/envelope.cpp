#include "infer/envelope.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "infer/diagnostics.hpp"

namespace shoal::infer {

Envelope::Envelope(const Vectors& sample, const Vector& log_densities, const Covariance& jitter) {
  Vectors columns = transposed(sample);
  for (Vector& column : columns) {
    centre_.push_back(moments(column).mean);
    for (double& value : column) value -= centre_.back();
  }
  Vectors rows(columns.size(), Vector(columns.size()));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      rows[i][j] = rows[j][i] =
          std::transform_reduce(columns[i].begin(), columns[i].end(), columns[j].begin(), 0.0) /
          static_cast<double>(sample.size());
    }
    rows[i][i] += 1e-9 * (rows[i][i] + jitter.variance(i));
  }
  spread_ = Covariance::full(rows);

  Vector gaps(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) gaps[i] = log_densities[i] - log_density(sample[i]);
  log_height_ = median(std::move(gaps));
}

double Envelope::log_density(const Vector& x) const {
  constexpr double degrees_of_freedom = 5;
  const double power = (degrees_of_freedom + static_cast<double>(x.size())) / 2;
  return log_height_ - power * std::log1p(spread_.distance_squared(x, centre_) / degrees_of_freedom);
}

Vector Envelope::draw(RandomStream& random) const {
  Vector x(centre_.size());
  spread_.draw(centre_, random, x);
  return x;
}

}  // namespace shoal::infer
