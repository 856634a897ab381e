#include "infer/envelope.hpp"

#include <cmath>

#include "core/portable_math.hpp"
#include "infer/diagnostics.hpp"

namespace shoal::infer {
namespace {

constexpr double degrees_of_freedom = 4;

}  // namespace

Envelope::Envelope(const Vectors& sample, const Vector& log_densities, const Covariance& guess,
                   double independent_points)
    : centre_(mean_of(sample)),
      spread_(guess.blended(deviations_from(centre_, sample),
                            independent_points / (independent_points + static_cast<double>(guess.size())))) {
  rise_to(sample, log_densities);
}

void Envelope::rise_to(const Vectors& sample, const Vector& log_densities) {
  Vector gaps(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) gaps[i] = log_densities[i] - log_density(sample[i]);
  log_height_ += median(std::move(gaps));
}

Envelope Envelope::covering(const Vectors& sample, const Vector& log_densities) const {
  Envelope result;
  result.centre_ = mean_of({centre_, mean_of(sample)});
  Vectors deviations = deviations_from(result.centre_, sample);
  deviations.insert(deviations.end(), sample.size(), deviations_from(result.centre_, {centre_}).front());
  result.spread_ = spread_.blended(deviations, 2.0 / 3).scaled(1.5);
  result.rise_to(sample, log_densities);
  return result;
}

double Envelope::power() const {
  return (degrees_of_freedom + static_cast<double>(centre_.size())) / 2;
}

double Envelope::log_density(const Vector& u) const {
  return log_height_ - power() * portable::log1p(distance_squared(u) / degrees_of_freedom);
}

Vector Envelope::gradient(const Vector& u) const {
  Vector pull = centre_;
  add_multiple(-1, u, pull);
  spread_.whiten(pull);
  const double factor = 2 * power() / (degrees_of_freedom + dot(pull, pull));
  for (double& entry : pull) entry *= factor;
  spread_.whiten_transposed(pull);
  return pull;
}

void Envelope::draw(RandomStream& random, Vector& u) const {
  static_assert(degrees_of_freedom == 4, "the chi-square number is a sum of two exponential ones");
  const double first = random.uniform();
  const double chi_square = -2 * portable::log(first * random.uniform());
  spread_.draw(centre_, random, u, std::sqrt(degrees_of_freedom / chi_square));
}

}  // namespace shoal::infer
