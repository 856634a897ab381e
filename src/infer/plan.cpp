#include "infer/plan.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t default_max_solves = 200'000;
constexpr std::size_t max_stored_numbers = 100'000'000;

/// Beyond this many parameters, gradients repay their cost.
constexpr std::size_t walkable_dimensions = 10;
/// DE-MC(Z) can jump only between modes that some chain has found.
constexpr std::size_t mode_seekers = 16;

Kernel choose_kernel(const Problem& problem, const SamplerOptions& options) {
  const Level& coarsest = problem.levels.front();
  const auto* direct = std::get_if<Direct>(&coarsest.source);
  const bool free_gradients = direct ? direct->model->supports(Operation::gradient) : coarsest.is_cheap();
  if (uses_gradients(options.proposal) && direct && !free_gradients) {
    throw InputError("the proposal needs gradients, which the model of level 0 does not offer");
  }
  if (options.proposal != Kernel::automatic) return options.proposal;
  return free_gradients && problem.prior.size() > walkable_dimensions ? Kernel::nuts : Kernel::random_walk;
}

/// How the steps for one independent draw grow with the dimension.
std::size_t slowness(Kernel kernel, std::size_t dimensions) {
  if (!uses_gradients(kernel)) return dimensions;
  std::size_t cube_root = 1;
  while (kernel == Kernel::mala && cube_root * cube_root * cube_root < dimensions) ++cube_root;
  return cube_root;
}

std::size_t solves_per_step(Kernel kernel) {
  return kernel == Kernel::nuts ? 7 : 1;
}

/// Adds the solves that `steps` finest steps need when every subchain moves.
void add_steps(std::vector<std::size_t>& solves, const Plan& plan, std::size_t steps, bool skip_middle) {
  auto count = static_cast<double>(steps);
  for (std::size_t level = solves.size(); level-- > 0;) {
    if (level + 1 < solves.size()) {
      if (skip_middle && level > 0) continue;
      count *= static_cast<double>(plan.subchains[level]);
    }
    solves[level] +=
        static_cast<std::size_t>(std::min(count, 1e17)) * (level == 0 ? solves_per_step(plan.kernel) : 1);
  }
}

}  // namespace

Plan::Plan(const Problem& problem, const SamplerOptions& options)
    : kernel(choose_kernel(problem, options)),
      leaps(options.proposal == Kernel::automatic && kernel == Kernel::random_walk) {
  const std::size_t dimensions = problem.prior.size();
  const std::size_t chains = options.chains;
  const bool multilevel = problem.finest() > 0;
  const bool learns = multilevel && options.correction != Remedy::none;
  const bool cheap = problem.levels.front().is_cheap();
  const std::size_t slow = slowness(kernel, dimensions);
  if (options.correction == Remedy::adaptive && !problem.likelihood.has_data()) {
    throw InputError("the adaptive error model needs a model that returns outputs, not a log-likelihood");
  }

  explorers = kernel == Kernel::de_mcz ? std::max(chains, mode_seekers) : chains;
  start_candidates = cheap ? 256 : 8;
  tuning_steps = kernel == Kernel::nuts ? 300 : (cheap ? 1000 : 100) * (slow + 1);
  retuning_steps = tuning_steps / 3;
  scouts = options.proposal != Kernel::automatic ? 0
           : cheap ? std::max<std::size_t>(32, 256 / std::max<std::size_t>(dimensions, 2))
                   : 24;
  max_modes = cheap ? 32 : 12;
  mode_steps = cheap ? tuning_steps : tuning_steps / 2;
  correction_rounds = learns ? 4 : 0;
  points_per_round = std::min<std::size_t>(5 * std::max<std::size_t>(dimensions, 2), 50);
  probes = learns ? 6 : 0;
  pilot_steps = multilevel ? std::clamp<std::size_t>(10 * dimensions, 25, 100) : 0;
  warmup_steps = multilevel ? options.warmup.value_or(learns ? 5 : 50) : 0;
  patience = (multilevel && cheap && !problem.levels.front().subchain ? 250 : 2000) *
             std::max<std::size_t>(dimensions, 2);
  if (!multilevel) tuning_steps = options.warmup.value_or(tuning_steps);
  for (const Level& level : problem.levels) {
    const std::size_t on_level_0 =
        kernel == Kernel::nuts ? (cheap ? 10 : 2) : (cheap ? 100 * (slow + 2) : 10 * slow);
    subchains.push_back(level.subchain.value_or(subchains.empty() ? on_level_0 : 5));
  }

  solves_before_draws.assign(problem.levels.size(),
                             correction_rounds * points_per_round + probes + (multilevel ? chains : 0));
  solves_before_draws[0] +=
      explorers *
      (start_candidates + solves_per_step(kernel) * (tuning_steps + correction_rounds * retuning_steps));
  for (const Level& level : problem.levels) {
    if (const auto* surrogate = std::get_if<Surrogate>(&level.source)) {
      solves_before_draws[surrogate->of] += surrogate->points;
    }
  }
  add_steps(solves_before_draws, *this, chains * warmup_steps, learns);

  // A tuned random walk takes about 4 steps per dimension for one independent draw.
  const double steps_per_sample = learns                   ? 1.5
                                  : multilevel             ? 8
                                  : kernel == Kernel::nuts ? 1.5
                                                           : 4 * static_cast<double>(slow);
  likely_solves = solves_before_draws;
  // A climb takes about 6 strides, and a correction has the search made again.
  likely_solves[0] += (learns ? 2 : 1) * scouts * 6 * (2 * dimensions + 1);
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
