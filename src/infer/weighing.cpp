#include "infer/weighing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/portable_math.hpp"
#include "infer/diagnostics.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t points_per_mode = 6;
/// In log density: the most that is inferred from the gaps' spread alone.
constexpr double boldest_guess = 2;
/// For a mode in which the finest level failed everywhere.
constexpr double lowest_lift = -30;

/// The logarithm of the factor by which a mode's mass on the finest stage exceeds that on a coarser one.
struct Gain {
  double likely = -infinity;
  double at_most = -infinity;
};

/// Where the gaps between two log densities are normal, it is their mean plus half their variance.
Gain gain_over(const std::vector<State>& states, const Target& target, std::size_t stage) {
  if (states.empty()) return {};
  Vector gaps(states.size());
  std::ranges::transform(states, gaps.begin(), [&](const State& state) {
    return state.log_densities[target.top()] - state.log_densities[stage];
  });
  const auto [mean, sd] = moments(gaps);
  const double variance = gaps.size() > 1 ? sd * sd : 0;
  const double base = mean + portable::log(static_cast<double>(gaps.size()) / points_per_mode);
  return {base + std::min(variance / 2, boldest_guess), base + 3 * variance};
}

}  // namespace

void weigh_modes(Target& target, const std::vector<Vectors>& samples, Workshop& shop) {
  Modes& modes = target.modes;
  const Plan& plan = shop.plan;
  const std::size_t still_due = plan.probes + shop.options.chains * (plan.warmup_steps + 4);
  if (shop.solves.progress().levels.back().used() + modes.size() * points_per_mode + still_due >
      plan.max_solves) {
    shop.doubt = fmt::format(
        "the posterior has several modes, and max_solves, now {}, leaves too few solves to weigh them. Raise "
        "or remove it.",
        plan.max_solves);
    return;
  }
  Vectors points;
  for (const Vectors& sample : samples) {
    for (std::size_t i = 0; i < points_per_mode; ++i)
      points.push_back(sample[i * sample.size() / points_per_mode]);
  }
  std::vector<std::vector<State>> solved(modes.size());
  for (State& state : viable_states(target, points, shop.fresh_key(), shop.solves))
    solved[modes.index_at(state.u)].push_back(std::move(state));

  Vector likely;
  Vector at_most;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    const Gain gain = gain_over(solved[i], target, 0);
    likely.push_back(portable::log(modes[i].share) + gain.likely);
    at_most.push_back(portable::log(modes[i].share) + gain.at_most);
  }
  const double total = log_sum(likely);
  if (!std::isfinite(total)) return;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    modes[i].share = portable::exp(likely[i] - total);
    modes[i].at_most = portable::exp(std::min(at_most[i] - total, 0.0));
  }
  const auto heaviest = static_cast<std::size_t>(std::ranges::max_element(likely) - likely.begin());
  for (std::size_t stage = 0; stage < target.top(); ++stage) {
    const double base = gain_over(solved[heaviest], target, stage).likely;
    for (const std::vector<State>& states : solved) {
      const Gain gain = gain_over(states, target, stage);
      // A mode that may matter is not lowered on a guess.
      target.stages[stage].lifts.push_back(
          std::max({gain.likely - base, std::min(gain.at_most - base, 0.0), lowest_lift}));
    }
  }
}

}  // namespace shoal::infer
