#include "hyperbolic/basis.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "core/error.hpp"

namespace shoal::hyperbolic {
namespace {

using Real = long double;  // So that the matrices are right to the last bit of a double.
using Reals = std::vector<Real>;

/// From a von Neumann analysis of sound and of diagonal advection. Degree 1 is bound by its subcells.
constexpr std::array<double, max_degree> courant_limits{0.27, 0.166, 0.083, 0.05, 0.0338, 0.0242, 0.0181};

/// Legendre's polynomials of this degree and of the one below.
std::array<Real, 2> legendre(int degree, Real x) {
  std::array<Real, 2> pair{x, 1};
  for (int k = 2; k <= degree; ++k) pair = {((2 * k - 1) * x * pair[0] - (k - 1) * pair[1]) / k, pair[0]};
  return pair;
}

struct Quadrature {
  Reals points, weights;
};

Quadrature gauss_lobatto(int degree) {
  Quadrature rule;
  for (int k = 0; k <= degree; ++k) {
    Real x = -std::cos(std::numbers::pi_v<Real> * k / degree);
    for (int newton = 0; newton < 20; ++newton) {
      const auto [value, below] = legendre(degree, x);
      x -= (x * value - below) / ((degree + 1) * value);
    }
    rule.points.push_back((x + 1) / 2);
    rule.weights.push_back(1 / (degree * (degree + 1) * std::pow(legendre(degree, x)[0], 2)));
  }
  return rule;
}

/// The polynomial that is 1 at `node` and 0 at all other points, but for the factor of `left_out`.
Real lagrange(const Reals& points, int node, Real x, int left_out = -1) {
  Real product = 1;
  for (int k = 0; k < std::ssize(points); ++k) {
    if (k != node && k != left_out) product *= (x - points[k]) / (points[node] - points[k]);
  }
  return product;
}

Real lagrange_slope(const Reals& points, int node, Real x) {
  Real sum = 0;
  for (int k = 0; k < std::ssize(points); ++k) {
    if (k != node) sum += lagrange(points, node, x, k) / (points[node] - points[k]);
  }
  return sum;
}

/// Solves the normal equations of a tall matrix. The residual is orthogonal to the constants, so the
/// fit keeps the mean, and the Lagrange multiplier of that constraint is zero.
Reals pseudo_inverse(const Reals& matrix, int rows, int columns) {
  std::vector system(columns, Reals(columns + rows));
  for (int i = 0; i < columns; ++i) {
    for (int row = 0; row < rows; ++row) {
      for (int j = 0; j < columns; ++j) system[i][j] += matrix[row * columns + i] * matrix[row * columns + j];
      system[i][columns + row] = matrix[row * columns + i];
    }
  }
  for (int pivot = 0; pivot < columns; ++pivot) {
    for (int i = 0; i < columns; ++i) {
      const Real factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
      for (int j = 0; j < columns + rows; ++j) system[i][j] -= factor * system[pivot][j];
    }
  }
  Reals inverse;
  for (int i = 0; i < columns; ++i) {
    for (int row = 0; row < rows; ++row) inverse.push_back(system[i][columns + row] / system[i][i]);
  }
  return inverse;
}

}  // namespace

Basis::Basis(int degree) : nodes(degree + 1), subcells(2 * degree + 1) {
  if (degree < 1 || degree > max_degree) {
    throw InputError("the degree must be from 1 to {}, not {}", max_degree, degree);
  }
  const Quadrature rule = gauss_lobatto(degree);
  points.assign(rule.points.begin(), rule.points.end());
  end_weight = static_cast<double>(rule.weights[0]);
  courant_limit = courant_limits[degree - 1];
  for (const Real x : rule.points) {
    for (int node = 0; node < nodes; ++node) derivative.push_back(lagrange_slope(rule.points, node, x));
  }
  Reals means(subcells * nodes);
  for (int subcell = 0; subcell < subcells; ++subcell) {
    for (int node = 0; node < nodes; ++node) {
      for (int k = 0; k < nodes; ++k) {
        means[subcell * nodes + node] +=
            rule.weights[k] * lagrange(rule.points, node, (subcell + rule.points[k]) / subcells);
      }
    }
  }
  projection.assign(means.begin(), means.end());
  const Reals fit = pseudo_inverse(means, subcells, nodes);
  reconstruction.assign(fit.begin(), fit.end());
}

}  // namespace shoal::hyperbolic
