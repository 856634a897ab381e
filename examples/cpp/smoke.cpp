#include <cmath>
#include <equations/Smoke.hpp>

namespace {

/// A smooth hill, with clean air around it.
double puff(double x, double y) {
  return std::pow(std::max(0.0, 1 - (std::pow(x - 0.3, 2) + std::pow(y - 0.3, 2)) / 0.04), 8);
}

}  // namespace

int main() try {
  using shoal::pde::Ends;
  const double wind = 2, supply = 0.5, time = 0.2;
  shoal::pde::Solver solver(
      equations::Smoke({wind, supply}),
      [](double x, double y, std::span<double> fields) { fields[0] = puff(x, y); },
      {.cells = {24, 24}, .ends = {Ends::periodic, Ends::periodic}, .degree = 4, .slack = 0.1});
  solver.advance_to(time);

  for (const double x : {0.125 + 0.5 / 216, 0.625 + 0.5 / 216, 0.75 + 0.5 / 216}) {  // Centres of subcells.
    const double exact = puff(x - wind * time, x - wind * time) + supply * time;
    fmt::print("at ({0:.3f}, {0:.3f}): {1:.3f}, exactly {2:.3f}\n", x, solver.near(x, x), exact);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
