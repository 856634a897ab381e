#include <algorithm>
#include <array>
#include <cmath>

#include "tsunami/water_dg.hpp"

namespace shoal::tsunami {
namespace {

using hyperbolic::max_subcells;
using Square = std::array<double, max_subcells * max_subcells>;

// Twice these limits still gave no false waves over random blocks, seamounts and ridges.
constexpr double max_depth_ratio = 3;
/// How far the polynomial's bed may be from a subcell's, as a share of the depth there.
constexpr double max_misfit = 0.1;
constexpr double max_node_misfit = 0.2;

/// Applies a matrix along both axes of a square with `from` values a side.
Square transformed(const std::vector<double>& matrix, Square values, int from, int to) {
  // Each pass works along the rows, and transposes.
  for (const int lines : {from, to}) {
    Square result;
    for (int line = 0; line < lines; ++line) {
      for (int k = 0; k < to; ++k) {
        double sum = 0;
        for (int i = 0; i < from; ++i) sum += matrix[k * from + i] * values[line * from + i];
        result[k * lines + line] = sum;
      }
    }
    values = result;
  }
  return values;
}

/// A node whose depth is far from that of its subcell makes a step at the face, which feeds false waves.
bool polynomial_follows(const hyperbolic::Basis& basis, const Square& beds, const Square& depths) {
  const int n = basis.nodes, s = basis.subcells;
  const Square nodes = transformed(basis.reconstruction, beds, s, n);
  const Square means = transformed(basis.projection, nodes, n, s);
  for (int k = 0; k < s * s; ++k) {
    if (std::abs(means[k] - beds[k]) > max_misfit * depths[k]) return false;
  }
  const auto subcell_of = [&](int node) { return std::min(static_cast<int>(basis.points[node] * s), s - 1); };
  for (int node = 0; node < n * n; ++node) {
    const int k = subcell_of(node / n) * s + subcell_of(node % n);
    if (std::abs(nodes[node] - beds[k]) > max_node_misfit * depths[k]) return false;
  }
  return true;
}

}  // namespace

bool needs_subcells(const Water& water, const hyperbolic::Basis& basis, std::span<const double> subcells) {
  const std::size_t count = subcells.size() / 4;
  Square beds, depths;
  for (std::size_t k = 0; k < count; ++k) {
    beds[k] = subcells[4 * k + bed];
    depths[k] = subcells[4 * k + excess] + depth_at_rest(beds[k]);
  }
  const auto [shallowest, deepest] = std::ranges::minmax(std::span(depths).first(count));
  if (shallowest <= water.coast_depth || deepest > max_depth_ratio * shallowest) return true;
  // The excess has a kink where the bed passes zero, as its polynomial may even if no subcell does.
  const auto [lowest, highest] = std::ranges::minmax(std::span(beds).first(count));
  const double margin = highest > lowest ? max_node_misfit * deepest : 0;
  if (lowest < margin && highest > -margin) return true;
  return !polynomial_follows(basis, beds, depths);
}

}  // namespace shoal::tsunami
