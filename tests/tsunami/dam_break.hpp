#pragma once

#include <algorithm>
#include <cmath>

namespace shoal::tsunami {

/// The depth at x / t after a dam between depths 1 and `ahead` bursts: Stoker's, or Ritter's if dry.
inline double dam_break_depth(double ahead, double ray) {
  constexpr double g = 9.81;
  const double c = std::sqrt(g);
  const auto speed_behind_fan = [&](double h) { return 2 * (c - std::sqrt(g * h)); };
  double middle = 0;
  for (int bit = 1; ahead > 0 && bit < 50; ++bit) {
    const double h = middle + std::ldexp(1.0, -bit);
    if ((h - ahead) * std::sqrt(g / 2 * (1 / h + 1 / ahead)) < speed_behind_fan(h)) middle = h;
  }
  if (ahead > 0 && ray > middle * speed_behind_fan(middle) / (middle - ahead)) return ahead;
  return std::clamp(std::pow(std::max(2 * c - ray, 0.0), 2) / (9 * g), middle, 1.0);
}

}  // namespace shoal::tsunami
