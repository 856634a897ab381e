#include "infer/recorder.hpp"

#include <algorithm>

namespace shoal::infer {
namespace {

constexpr std::size_t kept_states = 4000;
/// A cheap level's states cost nothing, and would fill the disk.
constexpr std::size_t cheap_draws_per_subchain = 4;

}  // namespace

Recorder::Recorder(const Target& target, std::size_t chains, Solves& solves)
    : target_(target),
      solves_(solves),
      estimator_(target, chains),
      draws_(target.problem->prior.size(), Vectors(chains)),
      tracks_(chains, std::vector(target.stages.size(),
                                  Track{Thinned<Kept>(std::max<std::size_t>(kept_states / chains, 2))})),
      strides_(target.stages.size(), 1),
      traffic_(target.modes.size()) {
  for (std::size_t stage = 0; stage < target.top(); ++stage) {
    if (!target.problem->levels[target.stages[stage].level].is_cheap()) continue;
    strides_[stage] = std::max<std::size_t>(1, target.stages[stage].subchain / cheap_draws_per_subchain);
  }
}

void Recorder::add(std::size_t chain, const Step& step) {
  const State& state = step.state();
  const std::size_t level = target_.stages[step.stage].level;
  const bool finest = step.stage == target_.top();
  estimator_.add(chain, step);
  for (std::size_t i = 0; finest && i < draws_.size(); ++i) draws_[i][chain].push_back(state.x[i]);
  if (finest && !traffic_.empty()) {
    const std::size_t mode = target_.modes.index_at(state.u);
    ++traffic_[mode].draws;
    traffic_[mode].entries += step.moved && target_.modes.index_at(step.from.u) != mode;
  }

  LevelTally& tally = solves_.progress().levels[level];
  ++tally.steps;
  tally.moves += step.moved;
  divergences_ += step.diverged;
  Track& track = tracks_[chain][step.stage];
  track.standstill = step.moved ? 0 : track.standstill + 1;
  track.kept.offer([&] { return Kept{state.x, finest ? state.outputs.back() : Vector()}; });
  if (++track.steps % strides_[step.stage] != 0) return;

  // Of the parameters, not of their free coordinates.
  const double log_density =
      state.log_densities[step.stage] - state.log_prior + target_.problem->prior.log_density(state.x);
  solves_.observer().on_draw({level, chain, state.x, log_density, state.outputs[step.stage], step.moved});
}

std::size_t Recorder::longest_standstill() const {
  std::size_t longest = 0;
  for (const std::vector<Track>& chain : tracks_) longest = std::max(longest, chain.back().standstill);
  return longest;
}

void Recorder::conclude(Result& result) && {
  for (std::size_t i = 0; i < draws_.size(); ++i) {
    const Diagnostics& found = result.parameters.emplace_back(diagnose(draws_[i]));
    const Estimate plain{found.moments.mean, found.mcse};
    result.parameter_means.push_back({plain, target_.top() > 0 ? estimator_.multilevel(i) : plain});
  }
  for (std::size_t i = 0; i < target_.problem->likelihood.outputs(); ++i) {
    result.output_means.push_back(
        {estimator_.plain(draws_.size() + i), estimator_.multilevel(draws_.size() + i)});
  }
  result.draws = std::move(draws_);

  for (const LevelTally& tally : solves_.progress().levels) result.levels.push_back({.tally = tally});
  for (const std::vector<Track>& chain : tracks_) {
    for (std::size_t stage = 0; stage <= target_.top(); ++stage) {
      for (const auto& [x, outputs] : chain[stage].kept.items()) {
        result.levels[target_.stages[stage].level].states.push_back(x);
        if (stage == target_.top()) result.outputs.push_back(outputs);
      }
    }
  }
}

}  // namespace shoal::infer
