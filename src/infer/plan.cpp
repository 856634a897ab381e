#include "infer/plan.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t default_max_solves = 200'000;
constexpr std::size_t max_stored_numbers = 100'000'000;

/// Adds the solves that `steps` finest steps need when every subchain moves.
void add_steps(std::vector<std::size_t>& solves, const Plan& plan, std::size_t steps, bool skip_middle) {
  auto count = static_cast<double>(steps);
  solves.back() += steps;
  for (std::size_t level = solves.size() - 1; level-- > 0;) {
    if (skip_middle && level > 0) continue;
    count *= 0.5 * static_cast<double>(plan.subchains[level] + 1);
    solves[level] += static_cast<std::size_t>(std::min(count, 1e18));
  }
}

}  // namespace

Plan::Plan(const Problem& problem, const SamplerOptions& options) {
  const std::size_t dimensions = problem.prior.size();
  const std::size_t chains = options.chains;
  const bool multilevel = problem.finest() > 0;
  const bool learns = multilevel && options.learn_correction;
  const bool cheap = problem.levels.front().is_cheap();

  start_candidates = cheap ? 256 : 8;
  tuning_steps = (cheap ? 1000 : 100) * (dimensions + 1);
  retuning_steps = tuning_steps / 3;
  correction_rounds = learns ? 4 : 0;
  points_per_round = std::min<std::size_t>(5 * std::max<std::size_t>(dimensions, 2), 50);
  warmup_steps = multilevel ? options.warmup.value_or(learns ? 5 : 50) : 0;
  patience = (multilevel && cheap ? 250 : 2000) * std::max<std::size_t>(dimensions, 2);
  if (!multilevel) tuning_steps = options.warmup.value_or(tuning_steps);
  for (const Level& level : problem.levels) {
    const std::size_t on_level_0 = (cheap ? 200 : 10) * dimensions;
    subchains.push_back(level.subchain.value_or(subchains.empty() ? on_level_0 : 5));
  }

  solves_before_draws.assign(problem.levels.size(),
                             correction_rounds * points_per_round + (multilevel ? chains : 0));
  solves_before_draws[0] +=
      chains * (start_candidates + tuning_steps + correction_rounds * (retuning_steps + 1));
  for (const Level& level : problem.levels) {
    if (const auto* surrogate = std::get_if<Surrogate>(&level.source)) {
      solves_before_draws[surrogate->of] += surrogate->points;
    }
  }
  add_steps(solves_before_draws, *this, chains * warmup_steps, learns);

  // A tuned random walk takes about 4 steps per dimension for one independent draw.
  const double steps_per_sample = learns ? 1.5 : multilevel ? 8 : 4 * static_cast<double>(dimensions);
  likely_solves = solves_before_draws;
  add_steps(likely_solves, *this,
            options.draws ? chains * *options.draws : static_cast<std::size_t>(wanted_ess * steps_per_sample),
            learns);

  max_solves = options.max_solves.value_or(options.draws ? std::numeric_limits<std::size_t>::max()
                                                         : solves_before_draws.back() + default_max_solves);
  if (const std::size_t least = solves_before_draws.back() + 4 * chains;
      max_solves < least && options.max_solves) {
    throw InputError(
        "max_solves = {} leaves no room for draws: warm-up and the first draws need {} solves of the finest "
        "level",
        max_solves, least);
  }
  const std::size_t storable = max_stored_numbers / (chains * dimensions);
  max_draws = options.draws.value_or(storable);
  if (max_draws > storable) {
    throw InputError("draws = {} is too many: chains x draws x parameters may be at most {}", max_draws,
                     max_stored_numbers);
  }
}

}  // namespace shoal::infer
