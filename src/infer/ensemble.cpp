#include "infer/ensemble.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "infer/diagnostics.hpp"

namespace shoal::infer {

Ensemble::Ensemble(Target target, Proposal proposal, const std::vector<State>& starts, StreamKey key,
                   Solves& solves, bool solve_ahead)
    : target_(std::move(target)), proposal_(std::move(proposal)), solves_(solves), awaited_(starts.size()) {
  for (key.chain = 0; key.chain < starts.size(); ++key.chain) {
    chains_.emplace_back(target_, proposal_, starts[key.chain], key);
  }
  // Where a trajectory goes depends on each answer, so no guess could follow it.
  const bool foreseeable = target_.top() > 0 || !uses_gradients(proposal_.kernel);
  if (solve_ahead && foreseeable && !solves.is_direct(target_.stages.back().level)) {
    lookahead_.emplace(target_, chains_, solves_);
  }
}

std::vector<State> Ensemble::states() const {
  std::vector<State> states;
  states.reserve(chains_.size());
  for (const Chain& chain : chains_) states.push_back(chain.state());
  return states;
}

void Ensemble::run(std::size_t steps, const OnStep& on_step, std::size_t beyond) {
  goal_ += steps;
  while (true) {
    bool finished = true;
    for (std::size_t index = 0; index < chains_.size(); ++index)
      finished = advance(index, on_step) && finished;
    if (finished) return;
    // Answers come first. A log gives them at once, so a study that is resuming guesses nothing.
    if (solves_.poll()) continue;
    if (!lookahead_ || !lookahead_->work(goal_ + beyond)) solves_.wait();
  }
}

/// Returns true if the chain has taken all its steps, and false if it waits for a solve.
bool Ensemble::advance(std::size_t index, const OnStep& on_step) {
  Chain& chain = chains_[index];
  std::shared_ptr<const Solve>& awaited = awaited_[index];
  while (chain.finest_steps() < goal_) {
    if (++turns_ % 256 == 0) solves_.tick();
    if (!chain.ask()) {
      const Step step = chain.step();
      if (on_step) on_step(index, step);
      if (!chain.take_step()) continue;
      ++solves_.progress().done;
      if (lookahead_) lookahead_->follow(index, step.moved);
    } else if (const Question question = chain.question(); solves_.is_direct(question.level)) {
      tell(chain, solves_.call(question));
    } else {
      if (!awaited)
        awaited = lookahead_ ? lookahead_->solve_for(index) : solves_.start(question, chain.seed());
      if (!awaited->is_done()) return false;
      tell(chain, solves_.use(*std::exchange(awaited, nullptr)));
      if (lookahead_ && chain.is_on_top()) lookahead_->learn(chain.log_ratio() - chain.expected_log_ratio());
    }
  }
  return true;
}

void Ensemble::tell(Chain& chain, Answer answer) {
  if (answer.error && stop_on_error_ && chain.is_on_top() && !chain.question().weights) {
    throw Error(
        "the finest level failed {}\nMend the model, or narrow the prior. If a failure means that the "
        "parameters are impossible, set on_failure = \"reject\" under [sampler].",
        solves_.progress().levels.back().last_failure);
  }
  chain.tell(std::move(answer.outputs));
}

std::vector<State> placed(const Target& target, const Vectors& points) {
  std::vector<State> states;
  for (const Vector& u : points) {
    if (State state{.u = u}; target.place(state)) states.push_back(std::move(state));
  }
  return states;
}

double typical_gap(const std::vector<State>& states, std::size_t stage, std::size_t other) {
  Vector gaps(states.size());
  std::ranges::transform(states, gaps.begin(), [&](const State& state) {
    return state.log_densities[stage] - state.log_densities[other];
  });
  return median(gaps);
}

void solve_stage(const Target& target, std::size_t stage, std::vector<State>& states, StreamKey key,
                 Solves& solves) {
  Vectors points;
  for (const State& state : states) points.push_back(state.x);
  key.level = static_cast<std::uint32_t>(stage);
  std::vector<Answer> answers = solves.solve_all(target.stages[stage].level, points, {"start", key});
  for (std::size_t i = 0; i < states.size(); ++i)
    target.enter(states[i], stage, std::move(answers[i].outputs));
}

std::vector<State> viable_states(const Target& target, const Vectors& points, StreamKey key, Solves& solves) {
  std::vector<State> states = placed(target, points);
  for (std::size_t stage = 0; stage <= target.top(); ++stage) solve_stage(target, stage, states, key, solves);
  std::erase_if(states, [](const State& state) { return !std::isfinite(state.log_densities.back()); });
  return states;
}

}  // namespace shoal::infer
