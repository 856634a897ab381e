#pragma once

#include "infer/proposal.hpp"
#include "infer/solves.hpp"
#include "infer/trajectory.hpp"

namespace shoal::infer {

/// A step on one stage that has been decided. It lasts until the chain goes on.
struct Step {
  std::size_t stage;
  const State& from;
  /// Above the first stage, it holds the outputs of the stages below, and this one's if `chance` is above 0.
  const State& proposal;
  double chance;  ///< With which it was to be accepted; for a trajectory, its mean over the points.
  bool moved;
  Move move;  ///< On the first stage.
  bool diverged;

  const State& state() const { return moved ? proposal : from; }
};

/// One chain of multilevel delayed acceptance (Lykkegaard et al., 2023), as an ask-and-tell state
/// machine. With one stage it is Metropolis-Hastings; with two and subchains of 1, delayed acceptance.
/// A copy goes on exactly as the original would. The target and the proposal must outlive it, and may
/// change only between finest steps.
class Chain {
 public:
  Chain(const Target& target, const Proposal& proposal, const State& start, StreamKey key);

  /// Begins a step on whichever stage is due, unless one is under way. Returns true if that step needs
  /// an answer to `question`, and false if it is decided.
  bool ask();
  Question question() const;
  /// A seed for the solve that is asked for.
  std::uint64_t seed() const;
  /// Nothing means that the solve failed.
  void tell(std::optional<Vector> answer);
  Step step() const;
  /// Takes the step that is decided, and returns whether it was a finest one.
  bool take_step();

  /// Between finest steps, and in warm-up only.
  void restart_at(const State& state);

  const State& state() const { return frames_.back().state; }
  std::uint64_t finest_steps() const { return frames_.back().step; }
  bool is_on_top() const { return stage_ == target_->top(); }

  // To look ahead, while a question on the top stage is open. It is accepted if its log ratio exceeds the
  // bar.
  double bar() const { return log_uniform_; }
  double expected_log_ratio() const;
  double log_ratio() const;  ///< Once it is told.
  /// Decides the step with no answer. The chain's later questions hold; its top densities do not.
  void assume(bool accepted) { decide(accepted ? 1 : 0, accepted); }

 private:
  enum class Phase { between_steps, needs_outputs, needs_gradient, decided };

  struct Frame {
    State state;
    std::uint64_t step = 0;  // Since the chain began; it keys the random numbers.
    // Of the present subchain: its steps so far, after how many it makes its offer, and that offer.
    std::size_t taken = 0;
    std::size_t offer_after = 0;
    State offer;
  };

  StreamKey key(std::size_t stage) const;
  void begin_subchains(std::size_t stage);
  void propose();
  void decide(double chance, bool moved);
  void ask_gradient();
  void take_gradient(std::optional<Vector> by_parameters);
  void begin_trajectory();
  void follow_trajectory();

  const Target* target_;
  const Proposal* proposal_;
  StreamKey key_;
  std::vector<Frame> frames_;
  std::size_t stage_ = 0;  // Whose turn it is.
  Phase phase_ = Phase::between_steps;

  State candidate_;
  Move move_ = Move::walk;
  double log_uniform_ = 0;
  double log_hastings_ = 0;
  double chance_ = 0;
  bool moved_ = false;
  std::optional<Trajectory> trajectory_;
  std::optional<Likelihood::Gradient> sensitivity_;
};

}  // namespace shoal::infer
