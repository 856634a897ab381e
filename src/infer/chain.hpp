#pragma once

#include "infer/target.hpp"
#include "infer/thinned.hpp"

namespace shoal::infer {

/// How level 0 proposes: a Gaussian random walk, mixed with fresh draws from the prior, which let a
/// chain reach modes that no walk would.
struct Proposal {
  Covariance step;
  double share_from_prior = 0;
};

/// What a chain did on one stage since its record was last cleared.
struct StageRecord {
  explicit StageRecord(std::size_t capacity) : states(capacity) {}

  std::size_t steps = 0;
  std::size_t moves = 0;
  std::size_t walks = 0;  ///< The steps that were proposed by the random walk.
  std::size_t walk_moves = 0;
  Thinned<State> states;
};

/// One chain of multilevel delayed acceptance (Lykkegaard et al., 2023), as an ask-and-tell state
/// machine. With one stage it is Metropolis-Hastings; with two and subchains of 1, delayed acceptance.
/// The target and the proposal must outlive it, and may change only between finest steps.
class Chain {
 public:
  struct Question {
    std::size_t level;
    const Vector& x;
  };

  Chain(const Target& target, const Proposal& proposal, const State& start, StreamKey key);

  /// Runs until it needs a solve, whose outputs go to `tell`, or until a finest step is complete.
  std::optional<Question> ask();
  void tell(std::optional<Vector> outputs);
  /// A seed for the solve that was asked for.
  std::uint64_t seed() const;

  const State& state() const { return frames_.back().state; }
  std::size_t steps_since_move() const { return steps_since_move_; }
  const std::vector<StageRecord>& records() const { return records_; }
  /// From now on, keeps an even sample of at most `capacity` states of each stage.
  void clear_records(std::size_t capacity);

 private:
  struct Frame {
    State state;
    std::uint64_t step = 0;      // Since the chain began; it keys the random numbers.
    std::size_t steps_left = 0;  // In the present subchain.
  };

  StreamKey key(std::size_t stage) const;
  void begin_step(std::size_t stage);
  bool propose();
  double log_acceptance_ratio() const;
  void end_step(bool moved);

  const Target* target_;
  const Proposal* proposal_;
  StreamKey key_;
  std::vector<Frame> frames_;
  std::vector<StageRecord> records_;
  std::size_t stage_;  // Whose turn it is to propose; past the top once a finest step is complete.
  State candidate_;
  bool from_prior_ = false;
  double log_uniform_ = 0;
  std::size_t steps_since_move_ = 0;
};

}  // namespace shoal::infer
