// A subfault's uplift is smooth away from it. So over a tile of the raster, the subfaults that are far enough
// are summed at a few Chebyshev nodes and interpolated, and only the others go on to the tile's quarters.
#include "tsunami/okada_sum.hpp"

#include <array>
#include <cmath>

namespace shoal::tsunami {
namespace {

constexpr int nodes = 13;
constexpr int widest_tile = 144;
constexpr double far_in_sides = 0.5;
constexpr std::size_t most_summed_exactly = 8;  // They take a fifth of a second.

struct Part {
  Okada okada;
  Box outline;
  double top_depth;
};
using Parts = std::vector<const Part*>;

/// Some neighbouring ticks.
struct Stretch {
  int first, count;

  std::array<Stretch, 2> halves() const {
    return {{{first, count / 2}, {first + count / 2, count - count / 2}}};
  }
};

/// Interpolation along a stretch.
struct Axis {
  std::array<double, nodes> places{};
  std::vector<std::array<double, nodes>> weights;  ///< For each tick, Lagrange's polynomials there.

  Axis(Ticks ticks, Stretch stretch) : weights(stretch.count) {
    const double half = (stretch.count - 1) * ticks.step / 2;
    for (int k = 0; k < nodes; ++k)
      places[k] = ticks[stretch.first] + half * (1 - std::cos(std::numbers::pi * (k + 0.5) / nodes));
    for (int k = 0; k < nodes; ++k) {
      const auto vanishing_at_others = [&](double place) {
        double product = 1;
        for (int other = 0; other < nodes; ++other) product *= other == k ? 1 : place - places[other];
        return product;
      };
      const double own = vanishing_at_others(places[k]);
      for (int i = 0; i < stretch.count; ++i)
        weights[i][k] = vanishing_at_others(ticks[stretch.first + i]) / own;
    }
  }
};

double sum_at(Point p, const Parts& parts) {
  double sum = 0;
  for (const Part* part : parts) sum += part->okada.uplift(p);
  return sum;
}

void add_interpolated(Raster& raster, Stretch columns, Stretch rows, const Parts& parts) {
  const Axis x(raster.x, columns), y(raster.y, rows);
  std::vector<double> line(columns.count);
  for (int l = 0; l < nodes; ++l) {
    std::ranges::fill(line, 0);
    for (int k = 0; k < nodes; ++k) {
      const double value = sum_at({x.places[k], y.places[l]}, parts);
      for (int i = 0; i < columns.count; ++i) line[i] += x.weights[i][k] * value;
    }
    for (int j = 0; j < rows.count; ++j) {
      for (int i = 0; i < columns.count; ++i)
        raster(columns.first + i, rows.first + j) += y.weights[j][l] * line[i];
    }
  }
}

bool is_far(const Part& part, const Box& tile) {
  const double dx = std::max({0.0, part.outline.low.x - tile.high.x, tile.low.x - part.outline.high.x});
  const double dy = std::max({0.0, part.outline.low.y - tile.high.y, tile.low.y - part.outline.high.y});
  return std::hypot(dx, dy, part.top_depth) >= far_in_sides * std::max(tile.width(), tile.height());
}

void add_tile(Raster& raster, Stretch columns, Stretch rows, const Parts& parts) {
  if (parts.empty()) return;
  const int last_column = columns.first + columns.count - 1, last_row = rows.first + rows.count - 1;
  if (columns.count * rows.count <= nodes * nodes || std::min(columns.count, rows.count) < 2) {
    for (int j = rows.first; j <= last_row; ++j) {
      for (int i = columns.first; i <= last_column; ++i)
        raster(i, j) += sum_at({raster.x[i], raster.y[j]}, parts);
    }
    return;
  }
  const Box tile{{raster.x[columns.first], raster.y[rows.first]},
                 {raster.x[last_column], raster.y[last_row]}};
  Parts far, near;
  for (const Part* part : parts) (is_far(*part, tile) ? far : near).push_back(part);
  if (!far.empty()) add_interpolated(raster, columns, rows, far);
  for (const Stretch some_rows : rows.halves()) {
    for (const Stretch some_columns : columns.halves()) add_tile(raster, some_columns, some_rows, near);
  }
}

/// The piece `index` of `pieces` that are nearly equal.
Stretch piece_of(Ticks ticks, int index, int pieces) {
  const int first = ticks.count * index / pieces;
  return {first, ticks.count * (index + 1) / pieces - first};
}

}  // namespace

Raster summed_uplift(std::span<const Subfault> subfaults, Ticks x, Ticks y, int threads) {
  std::vector<Part> parts;
  parts.reserve(subfaults.size());
  Parts all;
  for (const Subfault& subfault : subfaults) {
    const Okada okada(subfault);
    parts.push_back(
        {okada, okada.outline(), subfault.bottom_depth - subfault.width * std::sin(subfault.dip)});
    all.push_back(&parts.back());
  }
  if (all.size() <= most_summed_exactly)
    return tabulate(x, y, threads, [&](Point p) { return sum_at(p, all); });
  Raster raster(x, y);
  const int across = (x.count + widest_tile - 1) / widest_tile,
            up = (y.count + widest_tile - 1) / widest_tile;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (int tile = 0; tile < across * up; ++tile)
    add_tile(raster, piece_of(x, tile % across, across), piece_of(y, tile / across, up), all);
  return raster;
}

}  // namespace shoal::tsunami
