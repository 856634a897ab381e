#include "infer/explorer.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t max_start_attempts = 8;
constexpr std::size_t states_per_window = 4000;

/// Steps of a fifth of the prior's interquartile range.
Covariance first_step(const Prior& prior) {
  Vector variances = prior.quantiles(Vector(prior.size(), 0.75));
  const Vector lower = prior.quantiles(Vector(prior.size(), 0.25));
  for (std::size_t i = 0; i < prior.size(); ++i) variances[i] = std::pow(0.2 * (variances[i] - lower[i]), 2);
  return Covariance::diagonal(variances).scaled(1 / static_cast<double>(prior.size()));
}

/// A tuned step's covariance as a multiple of the posterior's (Gelman, Roberts and Gilks, 1996).
double best_step(const Covariance& step) {
  return 2.38 * 2.38 / static_cast<double>(step.size());
}

/// From each chain's own mean, so that chains in different modes do not stretch the walk.
Vectors deviations(const Ensemble& ensemble) {
  Vectors result;
  for (const Chain& chain : ensemble.chains()) {
    const std::vector<State>& path = chain.records()[0].states.items();
    Vector mean(chain.state().x.size());
    for (const State& state : path) {
      for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += state.x[i] / static_cast<double>(path.size());
    }
    for (const State& state : path) {
      std::ranges::transform(state.x, mean, std::back_inserter(result.emplace_back()), std::minus<>{});
    }
  }
  return result;
}

/// The paths of the last window set the walk's shape, and its acceptance rate the size. Earlier
/// windows count only through the shape they left, so the way in from a far start is soon forgotten.
void adapt(Ensemble& ensemble) {
  double walks = 0;
  double moves = 0;
  for (const Chain& chain : ensemble.chains()) {
    walks += static_cast<double>(chain.records()[0].walks);
    moves += static_cast<double>(chain.records()[0].walk_moves);
  }
  Covariance& step = ensemble.proposal().step;
  const auto dimensions = static_cast<double>(step.size());
  const double independent_points = moves / (2 * dimensions);
  const double best_rate = 0.234 + 0.206 / dimensions;
  const double rate = (moves + best_rate) / (walks + 1);
  step = step.scaled(1 / best_step(step))
             .reshaped(deviations(ensemble), independent_points / (independent_points + dimensions))
             .scaled(best_step(step) * rate / best_rate * (1 - best_rate) / (1 - rate));
}

}  // namespace

Explorer::Explorer(const Problem& problem, const SamplerOptions& options, const Plan& plan, Solves& solves)
    : problem_(problem),
      options_(options),
      plan_(plan),
      solves_(solves),
      proposal_{.step = first_step(problem.prior),
                .share_from_prior = problem.levels[0].is_cheap() ? 0.1 : 0} {}

/// Each chain gets the best of its own draws, so that the starts are independent and R-hat means something.
std::vector<State> Explorer::best_prior_draws(const Target& target) {
  std::vector<State> viable;
  for (std::size_t attempt = 0; attempt < max_start_attempts && viable.size() < options_.chains; ++attempt) {
    const StreamKey key = fresh_key();
    RandomStream random("start candidates", key);
    Vectors points(options_.chains * plan_.start_candidates);
    for (Vector& x : points) x = problem_.prior.draw(random);
    std::ranges::move(viable_states(target, points, key, solves_), std::back_inserter(viable));
  }
  if (viable.size() < options_.chains) {
    const LevelTally& tally = solves_.progress().levels[0];
    throw Error("found no start: level 0 has a likelihood above zero at only {} of {} draws from the prior{}",
                viable.size(), tally.evaluations, tally.failures ? "; " + tally.last_failure : "");
  }
  for (std::size_t i = options_.chains; i < viable.size(); ++i) {
    State& best = viable[i % options_.chains];
    if (viable[i].log_densities[0] > best.log_densities[0]) best = viable[i];
  }
  viable.resize(options_.chains);
  return viable;
}

void Explorer::explore(const Stage& stage) {
  const Target target{.prior = &problem_.prior, .stages = {stage}};
  const bool first = ends_.empty();
  if (first) ends_ = best_prior_draws(target);
  for (State& state : ends_) target.weigh(state, 0, state.outputs);

  Ensemble ensemble(target, proposal_, ends_, fresh_key(), solves_);
  tune(ensemble, first ? plan_.tuning_steps : plan_.retuning_steps);

  proposal_ = ensemble.proposal();
  for (std::size_t i = 0; i < ends_.size(); ++i) ends_[i] = ensemble.chains()[i].state();
}

void Explorer::tune(Ensemble& ensemble, std::size_t steps) {
  sample_.clear();
  log_densities_.clear();
  for (std::size_t done = 0; done < steps;) {
    const std::size_t usual = std::max<std::size_t>(10, done / 10);
    const std::size_t window = steps - done < 2 * usual ? steps - done : usual;
    ensemble.clear_records(states_per_window);
    ensemble.run(window);
    adapt(ensemble);
    done += window;

    if (2 * done <= steps) continue;
    for (const Chain& chain : ensemble.chains()) {
      for (const State& state : chain.records()[0].states.items()) {
        sample_.push_back(state.x);
        log_densities_.push_back(state.log_densities[0]);
      }
    }
  }
}

}  // namespace shoal::infer
