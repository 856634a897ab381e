#include "core/portable_math.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/random.hpp"

namespace shoal {
namespace {

struct Case {
  const char* name;
  double (*own)(double);
  double (*reference)(double);
  double largest;
  double tolerance = 2e-15;
};

const Case cases[] = {
    {"exp", portable::exp, std::exp, 708},          {"expm1", portable::expm1, std::expm1, 708},
    {"log", portable::log, std::log, 1e300},        {"log1p", portable::log1p, std::log1p, 1e300},
    {"erfc", portable::erfc, std::erfc, 26, 1e-13}, {"tan", portable::tan, std::tan, 1.57},
    {"atan", portable::atan, std::atan, 1e300},     {"sinh", portable::sinh, std::sinh, 708},
    {"asinh", portable::asinh, std::asinh, 1e300}};

void expect_agreement(const Case& function, double x) {
  const double expected = function.reference(x);
  const double found = function.own(x);
  if (found == expected || (std::isnan(found) && std::isnan(expected))) return;
  EXPECT_NEAR(found / expected, 1, function.tolerance) << function.name << " of " << x;
}

TEST(PortableMath, AgreesWithTheCLibrary) {
  RandomStream random("arguments", {});
  for (const Case& function : cases) {
    for (int i = 0; i < 3000 && !HasFailure(); ++i) {
      const double sign = i % 2 == 0 ? 1 : -1;
      expect_agreement(function, sign * std::min(function.largest, 8.0) * random.uniform());
      expect_agreement(function, sign * 1e-7 * std::pow(function.largest / 1e-7, random.uniform()));
    }
  }
  EXPECT_NEAR(portable::pow(7, -0.6), std::pow(7, -0.6), 1e-15);
}

TEST(PortableMath, KnowsTheEndsOfItsDomains) {
  for (const Case& function : cases) {
    if (function.own == portable::tan) continue;
    for (const double x : {0.0, 1.0, -1.0, 1e-310, 800.0, -800.0, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
      expect_agreement(function, x);
    }
  }
}

}  // namespace
}  // namespace shoal
