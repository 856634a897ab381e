#pragma once

#include <vector>

namespace shoal::hyperbolic {

inline constexpr int max_degree = 7;
inline constexpr int max_nodes = max_degree + 1;
inline constexpr int max_subcells = 2 * max_degree + 1;

/// The polynomials of one degree on [0, 1], held as their values at the Gauss-Lobatto nodes. These
/// include both ends, so a face reads its values off, and they allow longer steps than Gauss nodes.
/// Matrices are stored row after row.
struct Basis {
  /// Throws InputError unless the degree is from 1 to `max_degree`.
  explicit Basis(int degree);

  int nodes;
  int subcells;
  std::vector<double> points;
  double end_weight;                   ///< Of the first and the last node in the quadrature.
  std::vector<double> derivative;      ///< From nodes to nodes.
  std::vector<double> projection;      ///< From nodes to the means of subcells.
  std::vector<double> reconstruction;  ///< Back again by least squares, keeping the integral.
  /// The largest stable speed * step / spacing, when it is reached along both axes at once.
  double courant_limit;
};

}  // namespace shoal::hyperbolic
