#include "infer/ensemble.hpp"

#include <cmath>

#include "core/error.hpp"

namespace shoal::infer {

Ensemble::Ensemble(Target target, Proposal proposal, const std::vector<State>& starts, StreamKey key,
                   Solves& solves)
    : target_(std::move(target)),
      proposal_(std::move(proposal)),
      solves_(solves),
      asked_level_(starts.size()) {
  for (key.chain = 0; key.chain < starts.size(); ++key.chain) {
    chains_.emplace_back(target_, proposal_, starts[key.chain], key);
  }
}

void Ensemble::clear_records(std::size_t states_in_all) {
  for (Chain& chain : chains_) chain.clear_records(states_in_all / chains_.size());
}

void Ensemble::run(std::size_t steps, const OnStep& on_step) {
  std::vector<std::size_t> steps_left(chains_.size(), steps);
  std::size_t waiting = 0;
  for (std::size_t index = 0; index < chains_.size(); ++index)
    waiting += advance(index, steps_left[index], on_step);
  while (waiting > 0) {
    auto [index, answer] = solves_.wait();
    tell(index, std::move(answer));
    if (!advance(index, steps_left[index], on_step)) --waiting;
  }
}

/// Returns true if the chain now waits for a solve, and false if it has taken all its steps.
bool Ensemble::advance(std::size_t index, std::size_t& steps_left, const OnStep& on_step) {
  Chain& chain = chains_[index];
  while (steps_left > 0) {
    if (++turns_ % 256 == 0) solves_.tick();
    const std::optional<Chain::Question> question = chain.ask();
    if (!question) {
      --steps_left;
      ++solves_.progress().done;
      if (on_step) on_step(index, chain.state());
      continue;
    }
    asked_level_[index] = question->level;
    if (!solves_.is_direct(question->level)) {
      solves_.submit(index, question->level, question->x, chain.seed());
      return true;
    }
    tell(index, solves_.call(question->level, question->x));
  }
  return false;
}

void Ensemble::tell(std::size_t index, Answer answer) {
  const std::size_t level = asked_level_[index];
  if (answer.error && stop_on_error_ && level == target_.stages.back().level) {
    throw Error(
        "the finest level failed {}\nMend the model, or narrow the prior. If a failure means that the "
        "parameters "
        "are impossible, set on_failure = \"reject\" under [sampler].",
        solves_.progress().levels[level].last_failure);
  }
  chains_[index].tell(std::move(answer.outputs));
}

std::vector<State> viable_states(const Target& target, const Vectors& points, StreamKey key, Solves& solves) {
  std::vector<State> states;
  for (const Vector& x : points) states.push_back({.x = x, .log_prior = target.prior->log_density(x)});
  for (key.level = 0; key.level <= target.top(); ++key.level) {
    std::vector<Answer> answers = solves.solve_all(target.stages[key.level].level, points, {"start", key});
    for (std::size_t i = 0; i < states.size(); ++i)
      target.weigh(states[i], key.level, std::move(answers[i].outputs));
  }
  std::erase_if(states, [](const State& state) { return !std::isfinite(state.log_densities.back()); });
  return states;
}

}  // namespace shoal::infer
