#pragma once

#include <array>
#include <type_traits>

namespace shoal::hyperbolic {

/// An explicit Runge-Kutta method. Row s weighs the slopes so far into the state of stage s + 1, and
/// the last row into the result.
struct RungeKutta {
  static constexpr int max_stages = 6;

  int stages;
  std::array<std::array<double, max_stages>, max_stages> rows;
};

inline constexpr RungeKutta midpoint_2{2, {{{0.5}, {0, 1}}}};
inline constexpr RungeKutta heun_3{3, {{{1. / 3}, {0, 2. / 3}, {0.25, 0, 0.75}}}};
inline constexpr RungeKutta kutta_4{4, {{{0.5}, {0, 0.5}, {0, 0, 1}, {1. / 6, 1. / 3, 1. / 3, 1. / 6}}}};
inline constexpr RungeKutta butcher_5{6,
                                      {{{0.25},
                                        {0.125, 0.125},
                                        {0, -0.5, 1},
                                        {3. / 16, 0, 0, 9. / 16},
                                        {-3. / 7, 2. / 7, 12. / 7, -12. / 7, 8. / 7},
                                        {7. / 90, 0, 32. / 90, 12. / 90, 32. / 90, 7. / 90}}}};

/// The method of the space-time predictor. A wave crosses so little of a cell in a step that these
/// orders keep the error in time below the error in space, until round-off hides both.
template <class T>
constexpr const RungeKutta& predictor_method(int degree) {
  if (degree == 1) return midpoint_2;
  if (degree == 2 || std::is_same_v<T, float>) return heun_3;
  return degree <= 4 ? kutta_4 : butcher_5;
}

}  // namespace shoal::hyperbolic
