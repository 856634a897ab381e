#pragma once

#include <functional>

#include "infer/chain.hpp"
#include "infer/solves.hpp"

namespace shoal::infer {

/// Chains that run side by side on one target. Each waits only for its own solves, and they share
/// nothing while they run, so the order in which solves finish cannot change a draw.
class Ensemble {
 public:
  using OnStep = std::function<void(std::size_t chain, const State& state)>;

  /// `key` gives the seed, and a round that no other ensemble of the study has.
  Ensemble(Target target, Proposal proposal, const std::vector<State>& starts, StreamKey key, Solves& solves);
  Ensemble(const Ensemble&) = delete;
  Ensemble& operator=(const Ensemble&) = delete;

  /// Takes every chain `steps` finest steps further. Each adds 1 to the phase's work done.
  void run(std::size_t steps, const OnStep& on_step = {});

  /// From now on an error of the finest model throws, where before it was a rejection.
  void stop_on_error() { stop_on_error_ = true; }
  void clear_records(std::size_t states_in_all);

  const Target& target() const { return target_; }
  Proposal& proposal() { return proposal_; }
  const std::vector<Chain>& chains() const { return chains_; }

 private:
  bool advance(std::size_t index, std::size_t& steps_left, const OnStep& on_step);
  void tell(std::size_t index, Answer answer);

  Target target_;
  Proposal proposal_;
  Solves& solves_;
  std::vector<Chain> chains_;
  std::vector<std::size_t> asked_level_;
  std::size_t turns_ = 0;
  bool stop_on_error_ = false;
};

/// Solves the points on every stage, and returns those where the top stage's density is above zero.
std::vector<State> viable_states(const Target& target, const Vectors& points, StreamKey key, Solves& solves);

}  // namespace shoal::infer
