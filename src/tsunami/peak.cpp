#include "tsunami/peak.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace shoal::tsunami {
namespace {

/// A rise this many times smaller than a trough after it is the ripple ahead of a wave, and no crest.
constexpr double ripples_per_trough = 10;

/// The second derivatives of the natural cubic spline, by the Thomas algorithm.
std::vector<double> spline_curvatures(std::span<const double> t, std::span<const double> y) {
  std::vector<double> curvature(t.size()), coupling(t.size());
  for (std::size_t i = 1; i + 1 < t.size(); ++i) {
    const double before = t[i] - t[i - 1];
    const double after = t[i + 1] - t[i];
    const double bend = 6 * ((y[i + 1] - y[i]) / after - (y[i] - y[i - 1]) / before);
    const double pivot = 2 * (before + after) - before * coupling[i - 1];
    coupling[i] = after / pivot;
    curvature[i] = (bend - before * curvature[i - 1]) / pivot;
  }
  for (std::size_t i = t.size() - 1; i-- > 1;) curvature[i] -= coupling[i] * curvature[i + 1];
  return curvature;
}

}  // namespace

Peak find_peak(std::span<const double> times, std::span<const double> heights, double noise) {
  const std::size_t highest = std::ranges::max_element(heights) - heights.begin();
  if (heights[highest] <= noise) return {Peak::Status::no_wave};
  if (ripples_per_trough * heights[highest] < -std::ranges::min(heights.subspan(highest)))
    return {Peak::Status::no_wave};
  if (heights.back() == heights[highest]) return {Peak::Status::last_step};

  Peak peak{Peak::Status::found, times[highest], heights[highest]};
  const std::vector<double> curvature = spline_curvatures(times, heights);
  for (std::size_t i = 0; i + 1 < times.size(); ++i) {
    // The piece is heights[i] + b s + c s^2 + d s^3, at s seconds after its start.
    const double span = times[i + 1] - times[i];
    const double b = (heights[i + 1] - heights[i]) / span - span * (2 * curvature[i] + curvature[i + 1]) / 6;
    const double c = curvature[i] / 2;
    const double d = (curvature[i + 1] - curvature[i]) / (6 * span);
    const double root = std::sqrt(c * c - 3 * b * d);  // NaN if the piece has no top.
    const double s = c <= 0 ? b / (root - c) : -(c + root) / (3 * d);
    const double top = heights[i] + s * (b + s * (c + s * d));
    if (s > 0 && s < span && top > peak.height) peak = {Peak::Status::found, times[i] + s, top};
  }
  return peak;
}

}  // namespace shoal::tsunami
