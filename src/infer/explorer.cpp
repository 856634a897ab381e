#include "infer/explorer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "infer/survey.hpp"
#include "infer/tuning.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t max_start_attempts = 8;
constexpr std::size_t kept_visits = 4000;
constexpr double trial_share_of_leaps = 0.3;

/// Leaps save solves as far as the envelope fits. Walks keep a good share, for the tails that it misses.
double share_of_leaps(double acceptance) {
  return std::clamp(2 * acceptance, 0.05, 0.6);
}

/// Far out, the gradient can be so steep that a step which suits the others is always rejected. A chain
/// that is left there, with no share of the posterior, joins the best one.
void rescue_stragglers(Ensemble& ensemble, const std::vector<State>& before) {
  const std::vector<State> states = ensemble.states();
  const auto height = [](const State& state) { return state.log_densities[0]; };
  const State& best = *std::ranges::max_element(states, {}, height);
  const double hopeless = height(best) - 50 - 2 * static_cast<double>(best.u.size());
  for (std::size_t chain = 0; chain < states.size(); ++chain) {
    if (height(states[chain]) < hopeless && states[chain].u == before[chain].u)
      ensemble.restart_at(chain, best);
  }
}

}  // namespace

Explorer::Explorer(Workshop& shop)
    : shop_(shop), proposal_(Window::first_proposal(shop.plan.kernel, shop.problem.prior)) {
  if (shop.problem.levels[0].is_cheap()) proposal_.share_from_prior = 0.1;
}

/// Each chain gets the best of its own draws, so that the starts are independent and R-hat means something.
std::vector<State> Explorer::best_prior_draws(const Target& target) {
  const Prior& prior = shop_.problem.prior;
  const std::size_t chains = shop_.plan.explorers;
  std::vector<State> viable;
  for (std::size_t attempt = 0; attempt < max_start_attempts && viable.size() < chains; ++attempt) {
    const StreamKey key = shop_.fresh_key();
    RandomStream random("start candidates", key);
    Vectors points(chains * shop_.plan.start_candidates);
    for (Vector& u : points) u = prior.free_coordinates(prior.draw(random));
    std::ranges::move(viable_states(target, points, key, shop_.solves), std::back_inserter(viable));
  }
  if (viable.size() < chains) {
    const LevelTally& tally = shop_.solves.progress().levels[0];
    throw Error("found no start: level 0 has a likelihood above zero at only {} of {} draws from the prior{}",
                viable.size(), tally.evaluations, tally.failures ? "; " + tally.last_failure : "");
  }
  for (std::size_t i = chains; i < viable.size(); ++i) {
    State& best = viable[i % chains];
    if (viable[i].log_densities[0] > best.log_densities[0]) best = viable[i];
  }
  viable.resize(chains);
  return viable;
}

void Explorer::explore(const Stage& stage, bool search) {
  const Target target{.problem = &shop_.problem, .stages = {stage}};
  const bool first = ends_.empty();
  for (State& state : ends_) {
    Vector outputs = state.outputs[0];
    Vector added(outputs.size());
    correction_.add(state.x, added);
    add_multiple(-1, added, outputs);
    target.enter(state, 0, std::move(outputs));
    state.gradient.clear();
  }
  if (first) ends_ = best_prior_draws(target);
  correction_ = stage.correction;

  // What was fitted to the last density could hold the chains back from this one.
  proposal_.share_of_leaps = 0;
  proposal_.archive.clear();
  proposal_.modes.clear();
  mode_samples_.clear();
  Tuned tuned = tune(target, proposal_, ends_, first ? shop_.plan.tuning_steps : shop_.plan.retuning_steps);
  proposal_ = std::move(tuned.proposal);
  ends_ = std::move(tuned.ends);
  sample_ = std::move(tuned.sample);
  if (shop_.plan.scouts == 0 || (!search && summits_.size() < 2)) return;
  shop_.doubt.clear();
  try {
    search_modes(target, tuned.paths);
  } catch (const Survey::OutOfSolves&) {
    shop_.doubt = fmt::format("max_solves, now {}, cut short the search for other modes. Raise or remove it.",
                              shop_.plan.max_solves);
  }
}

/// The first third only finds the posterior. The rest also samples it, for the envelope and the archive.
Explorer::Tuned Explorer::tune(const Target& target, const Proposal& first, const std::vector<State>& starts,
                               std::size_t steps) {
  Ensemble ensemble(target, first, starts, shop_.fresh_key(), shop_.solves, shop_.options.solve_ahead);
  Vectors sample;
  Proposal& proposal = ensemble.proposal();
  const std::size_t shortest_window = proposal.kernel == Kernel::nuts ? 3 : 10;
  Thinned<Window::Visit> visits(kept_visits);
  double independent_points = 0;
  double leaps = 0;
  double landings = 0;
  for (std::size_t done = 0; done < steps;) {
    const std::size_t usual = std::max(shortest_window, done / 10);
    const std::size_t length = steps - done < 2 * usual ? steps - done : usual;
    Window window(starts.size());
    const std::vector<State> before = ensemble.states();
    ensemble.run(length, [&](std::size_t chain, const Step& step) { window.add(chain, step); });
    window.adapt(proposal, shop_.problem.prior);
    done += length;
    if (uses_gradients(proposal.kernel) && 6 * done > steps) rescue_stragglers(ensemble, before);
    if (3 * done <= steps) continue;

    for (Window::Visit& visit : window.visits()) visits.offer([&] { return std::move(visit); });
    independent_points += window.independent_points(proposal);
    leaps += window.tries(Move::leap);
    landings += window.successes(Move::leap);
    if (2 * done <= steps) continue;

    sample.clear();
    Vector log_densities;
    for (const Window::Visit& visit : visits.items()) {
      sample.push_back(visit.u);
      log_densities.push_back(visit.log_density);
    }
    proposal.envelope = {sample, log_densities, Window::implied_covariance(proposal), independent_points};
    if (proposal.kernel == Kernel::de_mcz) proposal.archive = sample;
    if (shop_.plan.leaps)
      proposal.share_of_leaps = done < steps ? trial_share_of_leaps : share_of_leaps(landings / (leaps + 1));
  }
  std::vector<Vectors> paths(starts.size());
  for (const Window::Visit& visit : visits.items()) paths[visit.chain].push_back(visit.u);
  return {proposal, ensemble.states(), std::move(sample), std::move(paths)};
}

}  // namespace shoal::infer
