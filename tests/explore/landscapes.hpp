#pragma once

#include <algorithm>
#include <functional>
#include <numbers>
#include <numeric>

#include "explore/search.hpp"

// Functions on the unit cube whose least value is 0, and a way to search them.
namespace shoal::explore {

using Function = std::function<double(const Vector&)>;

inline double square(double x) {
  return x * x;
}

inline Vector stretched(Vector u, double low, double high) {
  for (double& x : u) x = std::lerp(low, high, x);
  return u;
}

inline double branin(const Vector& u) {
  constexpr double pi = std::numbers::pi;
  const double x = 15 * u[0] - 5;
  return square(15 * u[1] - 5.1 * x * x / (4 * pi * pi) + 5 * x / pi - 6) +
         10 * (1 - 1 / (8 * pi)) * (std::cos(x) + 1);
}

/// Its second basin ends at 0.119.
inline double hartmann6(const Vector& x) {
  constexpr double depths[] = {1, 1.2, 3, 3.2};
  constexpr double steepness[4][6] = {{10, 3, 17, 3.5, 1.7, 8},
                                      {0.05, 10, 17, 0.1, 8, 14},
                                      {3, 3.5, 1.7, 10, 17, 8},
                                      {17, 8, 0.05, 10, 0.1, 14}};
  constexpr double centres[4][6] = {{1312, 1696, 5569, 124, 8283, 5886},
                                    {2329, 4135, 8307, 3736, 1004, 9991},
                                    {2348, 1451, 3522, 2883, 3047, 6650},
                                    {4047, 8828, 8732, 5743, 1091, 381}};
  double sum = 3.32236801141551;
  for (int well = 0; well < 4; ++well) {
    double exponent = 0;
    for (int i = 0; i < 6; ++i) exponent += steepness[well][i] * square(x[i] - centres[well][i] / 1e4);
    sum -= depths[well] * std::exp(-exponent);
  }
  return sum;
}

inline double rosenbrock(const Vector& u) {
  const Vector x = stretched(u, -5, 10);
  double sum = 0;
  for (std::size_t i = 1; i < x.size(); ++i)
    sum += 100 * square(x[i] - square(x[i - 1])) + square(1 - x[i - 1]);
  return sum;
}

inline double rastrigin(const Vector& u) {
  double sum = 0;
  for (const double x : stretched(u, -4, 6.24)) sum += x * x + 10 - 10 * std::cos(2 * std::numbers::pi * x);
  return sum;
}

inline double bowl(const Vector& u) {
  double sum = 0;
  for (const double x : u) sum += square(x - 0.3);
  return sum;
}

/// Runs a search on so many slots, whose solves end in a random order, until it ends or has so many trials.
inline void run(Search& search, const Function& function, std::size_t slots = 1, double seconds = 1,
                std::size_t until = SearchOptions::max_budget) {
  RandomStream random("order", {});
  Trials running;
  while (search.trials().size() < until) {
    while (running.size() < slots) {
      const std::optional<Trial> trial = search.ask(slots);
      if (!trial) break;
      running.push_back(*trial);
    }
    if (running.empty()) return;
    std::swap(running[random.below(running.size())], running.back());
    running.back().value = function(running.back().point);
    running.back().seconds = seconds;
    search.tell(running.back());
    running.pop_back();
  }
}

}  // namespace shoal::explore
