#include "core/portable_math.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

// Highway's scalar target is plain arithmetic without fused multiply-adds.
#define HWY_COMPILE_ONLY_SCALAR
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

namespace shoal::portable {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> lane;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double largest_exponent = 700;  // Highway's functions hold up to here.

}  // namespace

double exp(double x) {
  if (std::abs(x) <= largest_exponent) return hn::GetLane(hn::Exp(lane, hn::Set(lane, x)));
  if (std::isnan(x)) return x;
  if (std::abs(x) > 2 * largest_exponent) return x > 0 ? infinity : 0;
  const double root = exp(x / 2);
  return root * root;
}

double expm1(double x) {
  return std::abs(x) < 1 ? hn::GetLane(hn::Expm1(lane, hn::Set(lane, x))) : exp(x) - 1;
}

double log(double x) {
  if (x > 0) return x == infinity ? x : hn::GetLane(hn::Log(lane, hn::Set(lane, x)));
  return x == 0 ? -infinity : std::numeric_limits<double>::quiet_NaN();
}

double log1p(double x) {
  return std::abs(x) < 1 ? hn::GetLane(hn::Log1p(lane, hn::Set(lane, x))) : log(1 + x);
}

double pow(double base, double exponent) {
  return exponent == 0 ? 1 : exp(exponent * log(base));
}

/// The midpoint rule on an integral form of erfc, plus the term for its pole (Matta and Reichel, 1971).
double erfc(double x) {
  constexpr double step = 0.5;
  constexpr auto node = [](std::size_t n) { return (static_cast<double>(n) + 0.5) * step; };
  static const auto weights = [&] {
    std::array<double, 13> values{};
    for (std::size_t n = 0; n < values.size(); ++n) values[n] = exp(-node(n) * node(n));
    return values;
  }();
  if (x < 0) return 2 - erfc(-x);
  if (x > 30) return 0;
  double sum = 0;
  for (std::size_t n = 0; n < weights.size(); ++n) sum += weights[n] / (node(n) * node(n) + x * x);
  const double pole = x < std::numbers::pi / step ? 2 / (1 + exp(2 * std::numbers::pi / step * x)) : 0;
  return 2 * step / std::numbers::pi * x * sum * exp(-x * x) + pole;
}

double tan(double x) {
  return hn::GetLane(hn::Sin(lane, hn::Set(lane, x))) / hn::GetLane(hn::Cos(lane, hn::Set(lane, x)));
}

double atan(double x) {
  return std::isinf(x) ? std::copysign(std::numbers::pi / 2, x)
                       : hn::GetLane(hn::Atan(lane, hn::Set(lane, x)));
}

double sinh(double x) {
  return (expm1(x) - expm1(-x)) / 2;
}

double asinh(double x) {
  const double size = std::abs(x);
  return std::copysign(
      size > 1e9 ? log(size) + std::numbers::ln2 : log1p(size + x * x / (1 + std::sqrt(1 + x * x))), x);
}

}  // namespace shoal::portable
