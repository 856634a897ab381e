#include "infer/warm_up.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "infer/audit.hpp"
#include "infer/correction.hpp"
#include "infer/diagnostics.hpp"
#include "infer/weighing.hpp"
#include "surrogate/design.hpp"

namespace shoal::infer {
namespace {

constexpr std::size_t max_start_attempts = 8;
constexpr std::size_t pilot_rounds = 3;

/// So that a model without gradients is refused before any long work.
void try_gradient(Workshop& shop) {
  const Vector x = shop.problem.prior.quantiles(Vector(shop.problem.prior.size(), 0.5));
  const Vector weights(shop.problem.likelihood.outputs(), 1);
  shop.solves.finish(
      *shop.solves.start({0, x, &weights}, RandomStream("first gradient", shop.fresh_key()).bits()));
}

void train_surrogate(std::size_t level, Workshop& shop) {
  const Problem& problem = shop.problem;
  const auto [of, count] = std::get<Surrogate>(problem.levels[level].source);
  const StreamKey key{.seed = shop.options.seed, .level = static_cast<std::uint32_t>(level)};
  Vectors design = surrogate::latin_hypercube(count, problem.prior.size(), {"surrogate design", key});
  for (Vector& x : design) x = problem.prior.quantiles(std::move(x));

  shop.solves.begin_phase("training the surrogate", count);
  std::vector<Answer> answers = shop.solves.solve_all(of, design, {"surrogate solves", key});
  Vectors points;
  Vectors values;
  for (std::size_t i = 0; i < count; ++i) {
    if (!answers[i].outputs || !std::isfinite(answers[i].outputs->front())) continue;
    points.push_back(problem.inputs_at(of, design[i]));
    values.push_back(std::move(*answers[i].outputs));
  }
  if (points.size() < 2) {
    throw Error("cannot train the surrogate: level {} gave finite outputs at only {} of {} points; {}", of,
                points.size(), count, shop.solves.progress().levels[of].last_failure);
  }
  shop.solves.begin_phase("fitting the surrogate", 0);
  shop.solves.install(
      level, std::make_shared<Emulator>(problem.prior.subset(problem.input_indices(of)), points, values));
}

Vectors points_of(const std::vector<State>& states) {
  Vectors points(states.size());
  std::ranges::transform(states, points.begin(), &State::u);
  return points;
}

/// Brings the finest level into the warm-up, once level 0 is explored.
class Approach {
 public:
  Approach(Workshop& shop, Explorer& explorer, Target target)
      : shop_(shop), explorer_(explorer), target_(std::move(target)), proposal_(explorer.proposal()) {
    target_.envelope = explorer.envelope();
    target_.modes = proposal_.modes;
    if (target_.top() == 0) {
      states_.assign(explorer.ends().begin(),
                     explorer.ends().begin() + static_cast<std::ptrdiff_t>(shop.options.chains));
      return;
    }
    find_starts();
    settle();
    guide_extra_parameters();
    if (!target_.modes.empty()) {
      weigh_modes(target_, explorer.mode_samples(), shop);
      proposal_.modes = target_.modes;
      settle();
    }
    if (shop.plan.probes == 0) return;
    for (const std::size_t stage : blind_stages(target_, states_, shop)) {
      if (stage > 0) {
        drop(stage);
      } else {
        cover_blind_spots();
      }
    }
  }

  std::unique_ptr<Ensemble> ensemble() {
    return std::make_unique<Ensemble>(target_, proposal_, states_, shop_.fresh_key(), shop_.solves,
                                      shop_.options.solve_ahead);
  }

 private:
  /// Chains start where the exploration ended or, if the finest level fails there, elsewhere on its path.
  void find_starts() {
    const std::size_t chains = shop_.options.chains;
    Vectors points(chains);
    for (std::size_t i = 0; i < chains; ++i) points[i] = explorer_.ends()[i].u;
    for (std::size_t attempt = 0; attempt < max_start_attempts; ++attempt) {
      const StreamKey key = shop_.fresh_key();
      std::ranges::move(viable_states(target_, points, key, shop_.solves), std::back_inserter(states_));
      if (states_.size() >= chains) return states_.resize(chains);
      RandomStream random("other starts", key);
      for (Vector& u : points) u = explorer_.sample()[random.below(explorer_.sample().size())];
    }
    const LevelTally& tally = shop_.solves.progress().levels.back();
    throw Error("found no start: the finest level has no likelihood above zero where level 0 fits the data{}",
                tally.failures ? "; " + tally.last_failure : "");
  }

  /// After any change to the target. The levels' log-likelihoods may differ by any constant.
  void settle() {
    for (std::size_t stage = 1; stage < target_.top(); ++stage) {
      Vector gaps;
      for (State& state : states_) {
        target_.reweigh(state);
        if (!state.outputs[stage].empty())
          gaps.push_back(target_.own_log_density(state, stage) - state.log_densities[stage - 1]);
      }
      if (!gaps.empty()) target_.stages[stage].offset = median(gaps);
    }
    for (State& state : states_) target_.reweigh(state);
  }

  /// Runs the chains for a while, and returns the later half of their finest states. Returns none if
  /// max_solves is too low: the draws then take the pilot's path, so a longer study reuses their solves.
  std::vector<State> pilot(const char* purpose) {
    const std::size_t steps = shop_.plan.pilot_steps;
    const std::size_t spent = shop_.solves.progress().levels.back().used();
    if (spent + states_.size() * (steps + shop_.plan.warmup_steps + 4) > shop_.plan.max_solves) return {};
    shop_.solves.begin_phase(purpose, states_.size() * steps);
    const std::unique_ptr<Ensemble> chains = ensemble();
    chains->run(steps / 2, {}, steps - steps / 2);
    std::vector<std::vector<State>> paths(states_.size());
    chains->run(steps - steps / 2, [&](std::size_t chain, const Step& step) {
      if (step.stage == target_.top())
        paths[chain].push_back({.u = step.state().u, .log_densities = step.state().log_densities});
    });
    states_ = chains->states();
    std::vector<State> visited;
    for (std::vector<State>& path : paths) std::ranges::move(path, std::back_inserter(visited));
    return visited;
  }

  /// A learned correction tells a stage about the parameters that its model lacks. Without one, the
  /// stage would propose them from the prior.
  void guide_extra_parameters() {
    const Problem& problem = shop_.problem;
    const auto is_extra = [&](const Stage& stage, std::size_t parameter) {
      const Sizes taken = problem.input_indices(stage.level);
      return !stage.correction.process && parameter < problem.inputs(problem.finest()) &&
             !std::ranges::binary_search(taken, parameter);
    };
    std::vector<std::pair<Stage*, std::size_t>> extras;
    Vector widths = problem.prior.free_sds();
    for (std::size_t parameter = 0; parameter < widths.size(); ++parameter) {
      for (Stage& stage : target_.stages) {
        if (is_extra(stage, parameter)) extras.emplace_back(&stage, parameter);
      }
    }
    for (std::size_t round = 0; round < pilot_rounds && !extras.empty(); ++round) {
      const std::vector<State> visited = pilot("tuning the finer levels' parameters");
      if (visited.empty()) return;
      const Vectors columns = transposed(points_of(visited));
      for (Stage& stage : target_.stages) stage.guides.clear();
      for (std::size_t i = 0; i < widths.size(); ++i)
        widths[i] = std::max(moments(columns[i]).sd, widths[i] / 4);
      for (const auto& [stage, i] : extras) {
        // Where the data say little, the prior is the better proposal.
        if (widths[i] < problem.prior.free_sds()[i] / 2)
          stage->guides.push_back({i, moments(columns[i]).mean, widths[i]});
      }
      explorer_.explore(target_.stages[0]);
      proposal_ = explorer_.proposal();
      target_.envelope = explorer_.envelope();
      target_.modes = proposal_.modes;
      settle();
    }
  }

  void drop(std::size_t stage) {
    const auto erase = [stage](auto& per_stage) {
      per_stage.erase(per_stage.begin() + static_cast<std::ptrdiff_t>(stage));
    };
    erase(target_.stages);
    for (State& state : states_) {
      erase(state.outputs);
      erase(state.log_densities);
    }
    settle();
  }

  /// The envelope was fitted to a posterior with a piece missing. The finest chains show how far that
  /// reaches.
  void cover_blind_spots() {
    target_.stages[0].least_share = 1;
    // The middle stages were checked only as far as that envelope reached.
    for (std::size_t stage = 1; stage < target_.top(); ++stage)
      target_.stages[stage].least_share = share_if_doubted;
    const double excess = typical_gap(states_, target_.top(), 0);
    for (std::size_t round = 0; round < pilot_rounds; ++round) {
      settle();
      const std::vector<State> visited = pilot("exploring where a coarser level is blind");
      if (visited.empty()) return;
      const auto covering = [&](const Envelope& envelope) {
        Vectors points;
        Vector log_densities;
        for (const State& state : visited) {
          if (&target_.envelope_at(state.u) != &envelope) continue;
          points.push_back(state.u);
          log_densities.push_back(state.log_densities.back() - excess - target_.lift(0, state.u));
        }
        return points.empty() ? envelope : envelope.covering(points, log_densities);
      };
      for (std::size_t i = 0; i < target_.modes.size(); ++i)
        proposal_.modes[i].envelope = covering(target_.modes[i].envelope);
      proposal_.envelope = target_.envelope = covering(target_.envelope);
      target_.modes = proposal_.modes;
    }
    settle();
  }

  Workshop& shop_;
  Explorer& explorer_;
  Target target_;
  Proposal proposal_;
  std::vector<State> states_;
};

}  // namespace

std::unique_ptr<Ensemble> warm_up(Workshop& shop) {
  const Problem& problem = shop.problem;
  const Plan& plan = shop.plan;
  Solves& solves = shop.solves;
  if (uses_gradients(plan.kernel) && !problem.levels[0].is_cheap()) try_gradient(shop);
  Target target{.problem = &problem};
  for (std::size_t level = 0; level < problem.levels.size(); ++level) {
    if (std::holds_alternative<Surrogate>(problem.levels[level].source)) train_surrogate(level, shop);
    target.stages.push_back(
        {.level = level, .likelihood = problem.likelihood_on(level), .subchain = plan.subchains[level]});
  }

  solves.begin_phase("tuning the proposal", plan.explorers * (plan.start_candidates + plan.tuning_steps));
  Explorer explorer(shop);
  if (plan.correction_rounds > 0) {
    const Stage finest = target.stages.back();
    target.stages = learn_corrections(shop, explorer);
    target.stages.push_back(finest);
  } else {
    explorer.explore(target.stages.front());
  }

  if (target.top() > 0) solves.begin_phase("checking the coarser levels", 0);
  std::unique_ptr<Ensemble> ensemble = Approach(shop, explorer, std::move(target)).ensemble();
  solves.begin_phase("warming up", shop.options.chains * plan.warmup_steps);
  ensemble->run(plan.warmup_steps);
  return ensemble;
}

}  // namespace shoal::infer
