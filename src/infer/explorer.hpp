#pragma once

#include "infer/ensemble.hpp"
#include "infer/plan.hpp"

namespace shoal::infer {

/// What every part of a study's warm-up works with.
struct Workshop {
  const Problem& problem;
  const SamplerOptions& options;
  const Plan& plan;
  Solves& solves;
  std::vector<std::string>& notes;
  std::uint32_t rounds = 0;

  /// A key with a round that has not been used yet.
  StreamKey fresh_key() { return {.seed = options.seed, .round = rounds++}; }
};

/// Finds the posterior of level 0 alone, and tunes the proposal to it.
class Explorer {
 public:
  explicit Explorer(Workshop& shop);

  /// The first call starts from the prior; each later one goes on from where the last ended.
  void explore(const Stage& stage);

  const Proposal& proposal() const { return proposal_; }
  /// Where each chain ended.
  const std::vector<State>& ends() const { return ends_; }
  /// Points from the later part of the last exploration, in free coordinates.
  const Vectors& sample() const { return sample_; }
  const Envelope& envelope() const { return proposal_.envelope; }

 private:
  std::vector<State> best_prior_draws(const Target& target);
  void tune(Ensemble& ensemble, std::size_t steps);

  Workshop& shop_;
  Proposal proposal_;
  Correction correction_;  // That the outputs of the ends have.
  std::vector<State> ends_;
  Vectors sample_;
};

}  // namespace shoal::infer
