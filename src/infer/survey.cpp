#include "infer/survey.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/portable_math.hpp"
#include "surrogate/design.hpp"

namespace shoal::infer {
namespace {

/// In log density. Short steps cross a shallower valley often enough.
constexpr double shallowest_valley = 3;
/// How far below the best a peak may lie and still matter. A coarse level may misjudge it.
constexpr double slack_on_finest = 9;
constexpr double slack_on_coarser = 20;
constexpr std::size_t entries_per_tour = 5;

/// Rough, since it knows nothing of correlations.
double log_mass(const Peak& peak) {
  double sum = peak.height;
  for (const double width : peak.widths) sum += portable::log(width);
  return sum;
}

std::size_t nearest(const Vector& u, const Vectors& points, const Covariance& shape) {
  Vector distances(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) distances[i] = shape.distance_squared(u, points[i]);
  return static_cast<std::size_t>(std::ranges::min_element(distances) - distances.begin());
}

}  // namespace

Survey::Survey(const Target& target, Covariance shape, Workshop& shop)
    : target_(target), shape_(std::move(shape)), shop_(shop) {}

/// Counted down from the last round, so that a search which finds nothing changes no draw.
StreamKey Survey::fresh_key() {
  return {.seed = shop_.options.seed, .round = --shop_.search_rounds};
}

void Survey::afford(std::size_t solves) const {
  if (shop_.problem.finest() > 0) return;
  const Plan& plan = shop_.plan;
  const std::size_t for_draws =
      (plan.max_solves - std::min(plan.max_solves, plan.solves_before_draws[0])) / 4;
  if (shop_.solves.progress().levels[0].used() + solves + std::max(for_draws, 4 * shop_.options.chains) >
      plan.max_solves)
    throw OutOfSolves{};
}

Vector Survey::heights(const Vectors& points) {
  afford(points.size());
  constexpr std::size_t batch = 1024;  // Each state holds all the outputs.
  Vector found(points.size(), -infinity);
  for (std::size_t next = 0; next < points.size();) {
    std::vector<State> states;
    Sizes places;
    for (; next < points.size() && states.size() < batch; ++next) {
      State state{.u = points[next]};
      if (!target_.place(state)) continue;
      states.push_back(std::move(state));
      places.push_back(next);
    }
    solve_stage(target_, 0, states, fresh_key(), shop_.solves);
    for (std::size_t i = 0; i < states.size(); ++i) found[places[i]] = states[i].log_densities[0];
    shop_.solves.tick();
  }
  return found;
}

std::vector<Peak> Survey::climb_from(const Vectors& starts, std::size_t finders) {
  std::vector<Peak> peaks = climb(starts, shape_, shop_.problem.prior.free_sds(),
                                  [this](const Vectors& points) { return heights(points); });
  enter(peaks, finders);
  return peaks;
}

void Survey::scout(std::size_t count) {
  const Prior& prior = shop_.problem.prior;
  Vectors starts = surrogate::latin_hypercube(count, prior.size(), {"scouts", fresh_key()});
  for (Vector& u : starts) u = prior.free_coordinates(prior.quantiles(std::move(u)));
  climb_from(starts, 1);
}

bool Survey::matters(const Peak& peak) const {
  const double slack = shop_.problem.finest() == 0 ? slack_on_finest : slack_on_coarser;
  return peak.height > highest_ - slack || log_mass(peak) > heaviest_ - slack;
}

void Survey::enter(std::vector<Peak> peaks, std::size_t finders) {
  for (const Peak& peak : peaks) {
    highest_ = std::max(highest_, peak.height);
    // Capped, so that a straight slope, which seems very wide, cannot outweigh the true peaks.
    heaviest_ = std::max(heaviest_, std::min(log_mass(peak), peak.height));
  }
  std::erase_if(peaks, [&](const Peak& peak) { return !matters(peak); });
  std::erase_if(summits_, [&](const Summit& summit) { return !matters(summit.peak); });
  std::ranges::stable_sort(peaks, std::greater<>{}, &Peak::height);
  for (Peak& peak : peaks) {
    Summit* next = summits_.empty() ? nullptr : &summits_[nearest(peak.u, summit_points(), shape_)];
    if (!next || !is_joined(peak, next->peak.u)) {
      summits_.push_back({std::move(peak), finders});
      continue;
    }
    next->finders += finders;
    if (peak.height > next->peak.height) next->peak = std::move(peak);
  }
  std::ranges::stable_sort(summits_, std::greater<>{},
                           [](const Summit& summit) { return summit.peak.height; });
}

Covariance Survey::covariance_at(const Peak& peak) const {
  Vectors axes(shape_.size(), Vector(shape_.size()));
  for (std::size_t k = 0; k < axes.size(); ++k) {
    axes[k][k] = std::min(peak.widths[k], 100.0) * std::sqrt(static_cast<double>(axes.size()));
    shape_.colour(axes[k]);
  }
  return shape_.blended(axes, 1);
}

bool Survey::is_joined(const Peak& peak, const Vector& other) {
  Vector way = other;
  add_multiple(-1, peak.u, way);
  Vector white = way;
  shape_.whiten(white);
  for (std::size_t k = 0; k < white.size(); ++k) white[k] /= std::min(peak.widths[k], 1.0);
  if (dot(white, white) < 1) return true;

  // Uneven, so that they cannot all fall on the peaks of a regular row.
  Vectors points{other};
  for (const double part : {0.17, 0.44, 0.79}) add_multiple(part, way, points.emplace_back(peak.u));
  const Vector found = heights(points);
  return found[0] > -infinity &&
         std::ranges::min(found) > std::min(peak.height, found[0]) - shallowest_valley;
}

Vectors Survey::summit_points() const {
  Vectors points;
  for (const Summit& summit : summits_) points.push_back(summit.peak.u);
  return points;
}

bool Survey::reaches(const Peak& peak, const Vectors& sample) {
  return !sample.empty() && is_joined(peak, sample[nearest(peak.u, sample, shape_)]);
}

bool Survey::is_toured_by(const std::vector<Vectors>& paths, const Covariance& spread) const {
  if (summits_.size() < 2) return true;
  const Vectors points = summit_points();
  for (const Vectors& path : paths) {
    Sizes entries(points.size());
    std::size_t last = points.size();
    for (const Vector& u : path) {
      const std::size_t here = nearest(u, points, spread);
      entries[here] += std::exchange(last, here) != here;
    }
    if (std::ranges::min(entries) < entries_per_tour) return false;
  }
  return true;
}

}  // namespace shoal::infer
