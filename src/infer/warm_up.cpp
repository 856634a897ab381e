#include "infer/warm_up.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "infer/correction.hpp"
#include "infer/diagnostics.hpp"
#include "surrogate/design.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t max_start_attempts = 8;

void train_surrogate(std::size_t level, const Problem& problem, std::uint64_t seed, Solves& solves) {
  const auto [of, count] = std::get<Surrogate>(problem.levels[level].source);
  const StreamKey key{.seed = seed, .level = static_cast<std::uint32_t>(level)};
  Vectors design = surrogate::latin_hypercube(count, problem.prior.size(), {"surrogate design", key});
  for (Vector& x : design) x = problem.prior.quantiles(std::move(x));

  solves.begin_phase("training the surrogate", count);
  std::vector<Answer> answers = solves.solve_all(of, design, {"surrogate solves", key});
  Vectors points;
  Vectors values;
  for (std::size_t i = 0; i < count; ++i) {
    if (!answers[i].outputs || !std::isfinite(answers[i].outputs->front())) continue;
    points.push_back(std::move(design[i]));
    values.push_back(std::move(*answers[i].outputs));
  }
  if (points.size() < 2) {
    throw Error("cannot train the surrogate: level {} gave finite outputs at only {} of {} points; {}", of,
                points.size(), count, solves.progress().levels[of].last_failure);
  }
  solves.begin_phase("fitting the surrogate", 0);
  solves.install(level, std::make_shared<Emulator>(problem.prior, points, values));
}

/// Chains start where the exploration ended or, if the finest level fails there, elsewhere on its path.
std::vector<State> find_starts(const Target& target, Explorer& explorer, Solves& solves) {
  const std::size_t chains = explorer.ends().size();
  Vectors points;
  for (const State& end : explorer.ends()) points.push_back(end.x);
  std::vector<State> starts;
  for (std::size_t attempt = 0; attempt < max_start_attempts; ++attempt) {
    const StreamKey key = explorer.fresh_key();
    std::ranges::move(viable_states(target, points, key, solves), std::back_inserter(starts));
    if (starts.size() >= chains) {
      starts.resize(chains);
      return starts;
    }
    RandomStream random("other starts", key);
    for (Vector& x : points) x = explorer.sample()[random.below(explorer.sample().size())];
  }
  const LevelTally& tally = solves.progress().levels.back();
  throw Error("found no start: the finest level has no likelihood above zero where level 0 fits the data{}",
              tally.failures ? "; " + tally.last_failure : "");
}

/// The levels' log-likelihoods may differ by any constant.
void measure_offsets(Target& target, const std::vector<State>& states) {
  for (std::size_t stage = 1; stage < target.top(); ++stage) {
    Vector gaps(states.size());
    std::ranges::transform(states, gaps.begin(), [&](const State& state) {
      return state.log_densities[stage] - state.log_densities[stage - 1];
    });
    target.stages[stage].offset = median(gaps);
  }
}

}  // namespace

std::unique_ptr<Ensemble> warm_up(const Problem& problem, const SamplerOptions& options, const Plan& plan,
                                  Solves& solves, std::vector<std::string>& notes) {
  Target target{.prior = &problem.prior};
  for (std::size_t level = 0; level < problem.levels.size(); ++level) {
    if (std::holds_alternative<Surrogate>(problem.levels[level].source)) {
      train_surrogate(level, problem, options.seed, solves);
    }
    target.stages.push_back(
        {.level = level, .likelihood = problem.likelihood_on(level), .subchain = plan.subchains[level]});
  }

  solves.begin_phase("tuning the proposal", options.chains * (plan.start_candidates + plan.tuning_steps));
  Explorer explorer(problem, options, plan, solves);
  if (plan.correction_rounds > 0) {
    const Stage finest = target.stages.back();
    target.stages = learn_corrections(problem, plan, explorer, solves, notes);
    target.stages.push_back(finest);
  } else {
    explorer.explore(target.stages.front());
  }

  solves.begin_phase("warming up", options.chains * (target.stages.size() + plan.warmup_steps));
  std::vector<State> starts = explorer.ends();
  if (target.top() > 0) {
    target.envelope = explorer.envelope();
    starts = find_starts(target, explorer, solves);
    measure_offsets(target, starts);
  }
  auto ensemble =
      std::make_unique<Ensemble>(target, explorer.proposal(), starts, explorer.fresh_key(), solves);
  ensemble->run(plan.warmup_steps);
  return ensemble;
}

}  // namespace shoal::infer
