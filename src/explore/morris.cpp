#include "explore/morris.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"

namespace shoal::explore {
namespace {

/// A walk from a random point that moves each coordinate once, in random order. A move is a quarter to three
/// quarters of the axis, around its ends: every point is then uniform, and no period can hide in the step.
struct Trajectory {
  Trajectory(std::size_t dimensions, std::uint64_t seed, std::size_t number) : order(dimensions) {
    RandomStream random("Morris trajectory", {.seed = seed, .step = number});
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t i = 0; i < dimensions; ++i) {
      std::swap(order[i], order[i + random.below(dimensions - i)]);
      from.push_back(random.uniform());
      const double moved = from.back() + 0.25 + 0.5 * random.uniform();
      to.push_back(moved > 1 ? moved - 1 : std::min(moved, std::nextafter(1.0, 0.0)));
    }
  }

  Vector after(std::size_t moves) const {
    Vector point = from;
    for (std::size_t i = 0; i < moves; ++i) point[order[i]] = to[order[i]];
    return point;
  }

  Sizes order;
  Vector from;
  Vector to;
};

Estimate mean_size(Vector effects) {
  for (double& effect : effects) effect = std::abs(effect);
  return mean_of(effects).clamped(0, std::numeric_limits<double>::infinity());
}

Screening estimate(const Vector& values, const Vector& repeats, const std::vector<Trajectory>& trajectories) {
  const std::size_t dimensions = trajectories.front().order.size();
  Vectors effects(dimensions);
  Vector false_effects;
  for (std::size_t number = 0; number < trajectories.size(); ++number) {
    const auto& [order, from, to] = trajectories[number];
    const double* row = &values[number * (dimensions + 1)];
    for (std::size_t i = 0; i < dimensions; ++i)
      effects[order[i]].push_back((row[i + 1] - row[i]) / (to[order[i]] - from[order[i]]));
    if (!repeats.empty()) false_effects.push_back((repeats[number] - row[0]) / (to[0] - from[0]));
  }
  Screening screening;
  for (const Vector& own : effects) {
    const Moments moments(own);
    screening.effects.push_back({mean_size(own), moments.mean, std::sqrt(moments.variance)});
  }
  if (!repeats.empty()) screening.noise_floor = mean_size(false_effects);
  return screening;
}

}  // namespace

std::vector<Screening> screen(Solver& solver, const SensitivityPlan& plan) {
  const std::size_t width = solver.dimensions() + 1;
  solver.check_room(plan.samples * (width + 1));
  std::vector<Trajectory> trajectories;
  trajectories.reserve(plan.samples);
  for (std::size_t number = 0; number < plan.samples; ++number)
    trajectories.emplace_back(solver.dimensions(), plan.seed, number);
  const Batch batch{plan.level, plan.samples * width, [&](std::size_t i) {
                      const Trajectory& walk = trajectories[i / width];
                      return Question{
                          walk.after(i % width),
                          RandomStream("Morris solves", {.seed = plan.seed, .step = i}).bits(),
                          i % width == 0 ? "start" : "move" + std::to_string(walk.order[i % width - 1])};
                    }};
  const auto [values, repeats] =
      solve_with_repeats(solver, batch, width, std::max<std::size_t>(4, plan.samples / 4), plan.samples);
  std::vector<Screening> screenings;
  screenings.reserve(values.size());
  for (std::size_t k = 0; k < values.size(); ++k)
    screenings.push_back(estimate(values[k], repeats[k], trajectories));
  return screenings;
}

}  // namespace shoal::explore
