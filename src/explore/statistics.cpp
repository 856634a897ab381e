#include "explore/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace shoal::explore {

double student_factor(double freedom) {
  if (!(freedom >= 1)) return not_a_number;
  return quantile(boost::math::students_t(freedom), 0.975);
}

Estimate Estimate::student(double value, double se, double freedom) {
  const double half_width = student_factor(freedom) * se;
  return {value, se, value - half_width, value + half_width};
}

Estimate Estimate::clamped(double least, double most) const {
  return {std::clamp(value, least, most), se, std::clamp(low, least, most), std::clamp(high, least, most)};
}

Moments::Moments(std::span<const double> values) {
  // Sums about one of the values are exact for a constant.
  const auto first = std::ranges::find_if(values, [](double value) { return std::isfinite(value); });
  if (first == values.end()) return;
  double sum = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    ++count;
    sum += value - *first;
  }
  mean = *first + sum / count;
  double squares = 0;
  for (const double value : values) squares += std::isfinite(value) ? (value - mean) * (value - mean) : 0;
  if (count > 1) variance = squares / (count - 1);
  if (squares == 0) return;
  const double per_spread = 1 / std::sqrt(squares / count);
  double cubes = 0, fourths = 0;
  for (const double value : values) {
    const double z = std::isfinite(value) ? (value - mean) * per_spread : 0;
    cubes += z * z * z;
    fourths += z * z * z * z;
  }
  skewness = cubes / count;
  kurtosis = fourths / count;
}

Estimate mean_of(std::span<const double> values) {
  const Moments moments(values);
  return Estimate::student(moments.mean, std::sqrt(moments.variance / moments.count), moments.count - 1);
}

double jackknife_error(std::span<const double> without_each) {
  const Moments moments(without_each);
  if (moments.count < static_cast<double>(without_each.size())) return not_a_number;
  return (moments.count - 1) * std::sqrt(moments.variance / moments.count);
}

}  // namespace shoal::explore
