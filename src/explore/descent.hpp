#pragma once

#include <algorithm>
#include <functional>

#include "core/vectors.hpp"

namespace shoal::explore {

struct Box {
  Vector low;
  Vector high;

  bool holds(const Vector& x) const {
    return std::ranges::equal(low, x, std::less_equal{}) && std::ranges::equal(x, high, std::less_equal{});
  }
};

struct Descended {
  Vector point;
  double value;
};

/// Returns its value, and fills in its gradient.
using Smooth = std::function<double(const Vector& x, Vector& gradient)>;

/// The lowest point that L-BFGS meets within so many calls, or until a step gains less than `tolerance`.
Descended descend(const Smooth& function, Vector start, const Box& box, int calls, double tolerance);

}  // namespace shoal::explore
