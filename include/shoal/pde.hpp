#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>

#include "shoal/model.hpp"

// Hyperbolic equations on a rectangle, by ADER-DG with a subcell limiter.
namespace shoal::pde {

/// A system that is compiled for this CPU. CMake's shoal_equations() makes one from your own class.
struct Equations {
  struct Kernels;
  std::shared_ptr<const Kernels> kernels;
};

/// The fields are density, momentum along x and y, and total energy.
Equations ideal_gas(double heat_capacity_ratio = 1.4);
/// The fields are pressure, and velocity along x and y.
Equations sound(double speed = 1, double density = 1);

enum class Ends { open, walls, periodic };

struct Options {
  std::array<double, 2> size{1, 1};  ///< Coordinates run from 0 to these.
  std::array<int, 2> cells{32, 32};
  std::array<Ends, 2> ends{Ends::open, Ends::open};
  int degree = 4;  ///< From 1 to 7. A cell has 2 * degree + 1 subcells along each side.
  int threads = 1;
  /// How far an observed quantity may pass the extremes around it before its cell is limited. Raise it for
  /// smooth waves, whose crests would be clipped.
  double slack = 1e-5;
  /// Whether unknowns that are all zero stay so. Then such cells cost nothing until a wave comes near.
  bool zero_is_rest = false;
};

class Solver {
 public:
  /// Sets the fields at a point. They start as zeros.
  using Initial = std::function<void(double x, double y, std::span<double> fields)>;

  Solver(const Equations& equations, const Initial& initial, const Options& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// Lands exactly on that time. Throws Error if the solution blows up.
  void advance_to(double time);
  double time() const;

  std::array<int, 2> subcells() const;  ///< Along x and y.
  /// The field's mean over a subcell.
  double mean(int i, int j, int field = 0) const;
  /// The same for the subcell that holds the point.
  double near(double x, double y, int field = 0) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::pde
