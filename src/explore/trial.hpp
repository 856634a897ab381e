#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include "core/vectors.hpp"

namespace shoal::explore {

/// Why a point is solved. Logs hold these numbers, inside the seeds.
enum class Role : std::uint8_t {
  design,     ///< To cover the region.
  bayesian,   ///< Chosen by Bayesian optimisation.
  evolution,  ///< Chosen by differential evolution.
  check,      ///< A hair from the best point, to learn whether the model is noisy.
  confirm,    ///< At a noisy model's chosen point, for a value that the choice has not biased.
};

inline constexpr std::array<std::string_view, 5> role_names{"design", "bayesian", "evolution", "check",
                                                            "confirm"};

/// One solve of a search for the least value on the unit cube.
struct Trial {
  std::size_t index = 0;  ///< In the order of asking.
  Role role = Role::design;
  Vector point;
  double value = std::numeric_limits<double>::quiet_NaN();
  double seconds = 0;

  bool failed() const { return !std::isfinite(value); }
};

using Trials = std::vector<Trial>;

/// With each axis in its own unit.
inline double squared_distance(const Vector& a, const Vector& b, const Vector& units) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double gap = (a[i] - b[i]) / units[i];
    sum += gap * gap;
  }
  return sum;
}

}  // namespace shoal::explore
