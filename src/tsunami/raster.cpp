#include "tsunami/raster.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"

namespace shoal::tsunami {
namespace {

constexpr double gaussian_reach = 4;  // Standard deviations.
constexpr double max_nodes_per_deviation = 1e5;

/// The weights of consecutive nodes in one value of the result.
struct Weights {
  int first;
  std::vector<double> values;
};

/// `weight(offset)` is a node's share in a value that lies `offset` steps before it, and is zero
/// beyond `reach` steps.
template <class Weight>
std::vector<Weights> weights_between(Ticks from, Ticks to, double reach, Weight weight) {
  std::vector<Weights> all(to.count);
  for (int k = 0; k < to.count; ++k) {
    const double centre = from.index_of(to[k]);
    all[k].first = static_cast<int>(std::clamp<double>(std::ceil(centre - reach), 0, from.count));
    for (int node = all[k].first; node < from.count && node <= centre + reach; ++node) {
      all[k].values.push_back(weight(node - centre));
    }
  }
  return all;
}

/// Applies a filter along y and then along x. `weights(from, to)` gives it for one axis.
template <class Filter>
Raster filtered(const Raster& raster, Ticks x, Ticks y, Filter weights) {
  const std::vector<Weights> along_x = weights(raster.x, x);
  const std::vector<Weights> along_y = weights(raster.y, y);
  Raster result(x, y);
  for (int j = 0; j < y.count; ++j) {
    if (along_y[j].values.empty()) continue;
    std::vector<double> row(raster.x.count);
    for (int node = along_y[j].first; const double weight : along_y[j].values) {
      for (int i = 0; i < raster.x.count; ++i) row[i] += weight * raster(i, node);
      ++node;
    }
    for (int i = 0; i < x.count; ++i) {
      const auto& [first, values] = along_x[i];
      result(i, j) = std::inner_product(values.begin(), values.end(), row.begin() + first, 0.0);
    }
  }
  return result;
}

/// The integral up to t of the hat function that is 1 at 0 and 0 beyond 1.
double hat_integral(double t) {
  t = std::clamp(t, -1.0, 1.0);
  return 0.5 + t - 0.5 * t * std::abs(t);
}

}  // namespace

Ticks Ticks::centres(double low, double high, int cells) {
  const double step = (high - low) / cells;
  return {low + step / 2, step, cells};
}

Ticks Ticks::covering(double low, double high, double step) {
  const int steps = std::max(1, static_cast<int>(std::ceil((high - low) / step)));
  return {(low + high - steps * step) / 2, step, steps + 1};
}

Box Raster::extent() const {
  return Box{{x.first, y.first}, {x.last(), y.last()}}.grown(x.step / 2, y.step / 2);
}

double Raster::at(Point p) const {
  const auto [i, s] = x.locate(p.x);
  const auto [j, t] = y.locate(p.y);
  const Raster& z = *this;
  return (1 - t) * ((1 - s) * z(i, j) + s * z(i + 1, j)) + t * ((1 - s) * z(i, j + 1) + s * z(i + 1, j + 1));
}

Raster smoothed(const Raster& raster, double deviation) {
  if (deviation > max_nodes_per_deviation * std::min(raster.x.step, raster.y.step)) {
    throw InputError("smoothing is over {} times the spacing of the source's grid", max_nodes_per_deviation);
  }
  // The result keeps every n-th node, with four or more to a deviation, so a wide filter stays cheap.
  const auto widened = [&](Ticks ticks) {
    const double step = ticks.step * std::max(1.0, std::floor(deviation / ticks.step / 4));
    const int margin = static_cast<int>(std::ceil(gaussian_reach * deviation / step));
    const int inside = static_cast<int>(std::ceil((ticks.count - 1) * ticks.step / step)) + 1;
    return Ticks{ticks.first - margin * step, step, inside + 2 * margin};
  };
  return filtered(raster, widened(raster.x), widened(raster.y), [&](Ticks from, Ticks to) {
    const auto bell = [&](double offset) {
      return std::exp(-0.5 * std::pow(std::round(offset) * from.step / deviation, 2));
    };
    const int reach = static_cast<int>(std::ceil(gaussian_reach * deviation / from.step));
    double total = 0;
    for (int offset = -reach; offset <= reach; ++offset) total += bell(offset);
    return weights_between(from, to, reach + 0.5, [&](double offset) { return bell(offset) / total; });
  });
}

Raster cell_means(const Raster& raster, Ticks x, Ticks y) {
  return filtered(raster, x, y, [](Ticks from, Ticks to) {
    const double half = to.step / from.step / 2;
    return weights_between(from, to, half + 1, [&](double offset) {
      return (hat_integral(offset + half) - hat_integral(offset - half)) / (2 * half);
    });
  });
}

}  // namespace shoal::tsunami
