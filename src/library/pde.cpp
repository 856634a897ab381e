#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <mutex>

#include "hyperbolic/ader_dg.hpp"
#include "hyperbolic/systems.hpp"
#include "library/kernels.hpp"

namespace shoal::pde {
namespace {

constexpr int max_cells_per_side = 16384;
constexpr double max_subcells = 1e9;
constexpr int max_threads = 1024;

hyperbolic::Grid grid_of(const Options& options, int side) {
  hyperbolic::Grid grid{.cells = options.cells};
  for (const int axis : {0, 1}) {
    if (options.cells[axis] < 1 || options.cells[axis] > max_cells_per_side)
      throw InputError("a side has from 1 to {} cells, not {}", max_cells_per_side, options.cells[axis]);
    if (!(options.size[axis] > 0 && std::isfinite(options.size[axis])))
      throw InputError("a side's size must be above 0, not {}", options.size[axis]);
    grid.spacing[axis] = options.size[axis] / options.cells[axis];
    if (options.ends[axis] == Ends::walls)
      grid.ends[axis] = {hyperbolic::Boundary::wall, hyperbolic::Boundary::wall};
  }
  if (static_cast<double>(grid.size()) * side * side > max_subcells)
    throw InputError("a grid may have at most {} subcells", max_subcells);
  return grid;
}

hyperbolic::DgOptions settings_of(const Options& options, int unknowns) {
  if (options.threads < 1 || options.threads > max_threads)
    throw InputError("threads must be from 1 to {}, not {}", max_threads, options.threads);
  if (!(options.slack >= 0)) throw InputError("the slack must be at least 0, not {}", options.slack);
  return {.degree = options.degree,
          .threads = options.threads,
          .wake_above = Vector(unknowns, options.zero_is_rest ? 0 : -1),
          .absolute_slack = options.slack,
          .periodic = {options.ends[0] == Ends::periodic, options.ends[1] == Ends::periodic}};
}

/// Adds the fields' means over a subcell, by a quadrature that is exact for the highest degree.
void add_means(const Solver::Initial& initial, std::array<double, 2> centre, std::array<double, 2> size,
               std::span<double> means, Vector& fields) {
  using Gauss = boost::math::quadrature::gauss<double, 4>;
  const auto place = [](int node) { return (node % 2 == 0 ? 0.5 : -0.5) * Gauss::abscissa()[node / 2]; };
  for (int j = 0; j < 4; ++j) {
    for (int i = 0; i < 4; ++i) {
      const double x = centre[0] + place(i) * size[0], y = centre[1] + place(j) * size[1];
      fields.assign(means.size(), 0);
      initial(x, y, fields);
      for (std::size_t field = 0; field < means.size(); ++field) {
        if (!std::isfinite(fields[field]))
          throw InputError("field {} starts as {} at ({}, {})", field, fields[field], x, y);
        means[field] += Gauss::weights()[i / 2] * Gauss::weights()[j / 2] / 4 * fields[field];
      }
    }
  }
}

}  // namespace

Equations ideal_gas(double heat_capacity_ratio) {
  return equations_of(hyperbolic::euler_equations(heat_capacity_ratio));
}

Equations sound(double speed, double density) {
  return equations_of(hyperbolic::acoustic_equations({.density = density, .sound_speed = speed}));
}

struct Solver::State {
  Options options;
  int fields;
  hyperbolic::AderDg<double> dg;
};

Solver::Solver(const Equations& equations, const Initial& initial, const Options& options) {
  if (!equations.kernels) throw InputError("the equations are empty");
  const hyperbolic::DgKernels& makers = equations.kernels->makers;
  const hyperbolic::FieldCounts counts =
      std::get<hyperbolic::DgKernelMaker<double>>(makers)(options.degree)->counts();
  const int side = 2 * options.degree + 1;
  const hyperbolic::Grid grid = grid_of(options, side);
  const std::array size{grid.spacing[0] / side, grid.spacing[1] / side};
  // The engine calls from several threads, and lets no exception out. The user's function need know neither.
  std::mutex mutex;
  std::exception_ptr failure;
  Vector fields;
  const auto fill = [&](int column, int row, std::span<double> subcells) {
    const std::scoped_lock lock(mutex);
    try {
      for (int k = 0; k < side * side && !failure; ++k) {
        const int i = column * side + k % side, j = row * side + k / side;
        add_means(initial, {(i + 0.5) * size[0], (j + 0.5) * size[1]}, size,
                  subcells.subspan(k * counts.fields, counts.fields), fields);
      }
    } catch (...) {
      failure = std::current_exception();
    }
    return false;
  };
  try {
    state_.reset(
        new State{options, counts.fields, {grid, makers, fill, settings_of(options, counts.unknowns)}});
  } catch (const Error&) {
    if (!failure) throw;
  }
  if (failure) std::rethrow_exception(failure);
}

Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

void Solver::advance_to(double time) {
  if (!(time >= this->time() && std::isfinite(time)))
    throw InputError("cannot go from time {} to {}", this->time(), time);
  while (this->time() < time) state_->dg.step_towards(time);
}

double Solver::time() const {
  return state_->dg.time();
}

std::array<int, 2> Solver::subcells() const {
  return {state_->options.cells[0] * state_->dg.subcells(), state_->options.cells[1] * state_->dg.subcells()};
}

double Solver::mean(int i, int j, int field) const {
  if (i < 0 || j < 0 || i >= subcells()[0] || j >= subcells()[1])
    throw InputError("there is no subcell ({}, {}) among {} x {}", i, j, subcells()[0], subcells()[1]);
  if (field < 0 || field >= state_->fields)
    throw InputError("there is no field {} among {}", field, state_->fields);
  return state_->dg.at(i, j, field);
}

double Solver::near(double x, double y, int field) const {
  const auto index = [&](double place, int axis) {
    const double share = place / state_->options.size[axis];
    if (!(share >= 0 && share <= 1)) throw InputError("({}, {}) lies outside the rectangle", x, y);
    return std::min(static_cast<int>(share * subcells()[axis]), subcells()[axis] - 1);
  };
  return mean(index(x, 0), index(y, 1), field);
}

}  // namespace shoal::pde
