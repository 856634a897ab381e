#pragma once

#include <limits>
#include <span>

#include "core/vectors.hpp"

namespace shoal::explore {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
/// Half of a 95% interval of the standard normal distribution.
inline constexpr double normal_factor = 1.959963984540054;

/// A value with its standard error and its 95% interval. NaN stands for what does not exist.
struct Estimate {
  double value = not_a_number;
  double se = not_a_number;
  double low = not_a_number;
  double high = not_a_number;

  /// With Student's interval for so many degrees of freedom.
  static Estimate student(double value, double se, double freedom);
  /// The same with all three within these bounds.
  Estimate clamped(double least, double most) const;
  double half_width() const { return (high - low) / 2; }
};

/// The same as `normal_factor` for Student's distribution.
double student_factor(double freedom);

/// Of the finite values.
struct Moments {
  explicit Moments(std::span<const double> values);

  double count = 0;
  double mean = not_a_number;
  double variance = not_a_number;
  double skewness = 0;
  double kurtosis = 0;  ///< 3 for a normal distribution, and 0 for a constant.
};

/// The mean of those of the independent values that are finite.
Estimate mean_of(std::span<const double> values);
/// The jackknife's standard error, from the estimates that each leave out one independent group.
double jackknife_error(std::span<const double> without_each);

}  // namespace shoal::explore
