#pragma once

#include "infer/ensemble.hpp"
#include "infer/plan.hpp"

namespace shoal::infer {

/// Finds the posterior of level 0 alone, and tunes the random walk to it. All adaptation happens
/// here, before any draw is kept.
class Explorer {
 public:
  Explorer(const Problem& problem, const SamplerOptions& options, const Plan& plan, Solves& solves);

  /// The first call starts from the prior; each later one goes on from where the last ended.
  void explore(const Stage& stage);

  const Proposal& proposal() const { return proposal_; }
  /// Where each chain ended.
  const std::vector<State>& ends() const { return ends_; }
  /// Points from the later half of the last exploration.
  const Vectors& sample() const { return sample_; }
  Envelope envelope() const { return {sample_, log_densities_, proposal_.step}; }

  /// A key with a round that has not been used yet.
  StreamKey fresh_key() { return {.seed = options_.seed, .round = rounds_++}; }

 private:
  std::vector<State> best_prior_draws(const Target& target);
  void tune(Ensemble& ensemble, std::size_t steps);

  const Problem& problem_;
  const SamplerOptions& options_;
  const Plan& plan_;
  Solves& solves_;
  std::uint32_t rounds_ = 0;
  Proposal proposal_;
  std::vector<State> ends_;
  Vectors sample_;
  Vector log_densities_;  // At the sample.
};

}  // namespace shoal::infer
