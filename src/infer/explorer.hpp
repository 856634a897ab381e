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
  std::uint32_t search_rounds = 0;  ///< Those of the search for modes, which count down.
  /// Why warm-up may have missed a mode, and what to try; empty if it has no reason to think so.
  std::string doubt;

  /// A key with a round that has not been used yet.
  StreamKey fresh_key() { return {.seed = options.seed, .round = rounds++}; }
};

class Survey;

/// Finds the posterior of level 0 alone, and tunes the proposal to it.
class Explorer {
 public:
  explicit Explorer(Workshop& shop);

  /// The first call starts from the prior; each later one goes on from where the last ended.
  /// Without `search`, it looks for other modes only if it has found some before.
  void explore(const Stage& stage, bool search = true);

  const Proposal& proposal() const { return proposal_; }
  /// Where each chain ended.
  const std::vector<State>& ends() const { return ends_; }
  /// Points from the later part of the last exploration, in free coordinates.
  const Vectors& sample() const { return sample_; }
  /// The same for each of the proposal's modes.
  const std::vector<Vectors>& mode_samples() const { return mode_samples_; }
  const Envelope& envelope() const { return proposal_.envelope; }

 private:
  struct Tuned {
    Proposal proposal;
    std::vector<State> ends;
    Vectors sample;
    std::vector<Vectors> paths;  // The sample, by chain.
  };

  std::vector<State> best_prior_draws(const Target& target);
  Tuned tune(const Target& target, const Proposal& first, const std::vector<State>& starts,
             std::size_t steps);
  void search_modes(const Target& target, const std::vector<Vectors>& paths);
  std::vector<Tuned> tune_to_each_summit(const Target& target, Survey& survey);
  void adopt(std::vector<Tuned> parts);

  Workshop& shop_;
  Proposal proposal_;
  Correction correction_;  // That the outputs of the ends have.
  std::vector<State> ends_;
  Vectors sample_;
  std::vector<Vectors> mode_samples_;
  Vectors summits_;  // Of the last search.
};

}  // namespace shoal::infer
