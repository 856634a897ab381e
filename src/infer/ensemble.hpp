#pragma once

#include <functional>

#include "infer/lookahead.hpp"

namespace shoal::infer {

/// Chains that run side by side on one target. Each waits only for its own solves, and they share
/// nothing while they run, so the order in which solves finish cannot change a draw.
class Ensemble {
 public:
  /// Sees the steps of every stage.
  using OnStep = std::function<void(std::size_t chain, const Step& step)>;

  /// `key` gives the seed, and a round that no other ensemble of the study has.
  Ensemble(Target target, Proposal proposal, const std::vector<State>& starts, StreamKey key, Solves& solves,
           bool solve_ahead);
  Ensemble(const Ensemble&) = delete;
  Ensemble& operator=(const Ensemble&) = delete;

  /// Takes every chain `steps` finest steps further. Each adds 1 to the phase's work done.
  /// Solves may be made ahead for `beyond` more steps, if the proposal is to stay as it is.
  void run(std::size_t steps, const OnStep& on_step = {}, std::size_t beyond = 0);

  /// From now on an error of the finest model throws, where before it was a rejection.
  void stop_on_error() { stop_on_error_ = true; }

  const Target& target() const { return target_; }
  Proposal& proposal() { return proposal_; }
  std::vector<State> states() const;
  void restart_at(std::size_t chain, const State& state) { chains_[chain].restart_at(state); }

 private:
  bool advance(std::size_t index, const OnStep& on_step);
  void tell(Chain& chain, Answer answer);

  Target target_;
  Proposal proposal_;
  Solves& solves_;
  std::vector<Chain> chains_;
  std::vector<std::shared_ptr<const Solve>> awaited_;
  std::optional<Lookahead> lookahead_;
  std::uint64_t goal_ = 0;  // In finest steps.
  std::size_t turns_ = 0;
  bool stop_on_error_ = false;
};

/// The states at those of the points, in free coordinates, that the prior admits. Nothing is solved yet.
std::vector<State> placed(const Target& target, const Vectors& points);
/// By how much one stage's log density typically exceeds another's in these states.
double typical_gap(const std::vector<State>& states, std::size_t stage, std::size_t other);
/// Solves one stage for states that have the stages below it.
void solve_stage(const Target& target, std::size_t stage, std::vector<State>& states, StreamKey key,
                 Solves& solves);
/// Solves the points on every stage, and returns those where the top stage's density is above zero.
std::vector<State> viable_states(const Target& target, const Vectors& points, StreamKey key, Solves& solves);

}  // namespace shoal::infer
