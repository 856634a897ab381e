#pragma once

#include "infer/problem.hpp"

namespace shoal::infer {

inline constexpr double wanted_ess = 400;
inline constexpr double wanted_r_hat = 1.01;

/// How much work each phase of a study gets. It follows from the problem and the options alone, never
/// from timings, so that the draws are the same on any machine.
struct Plan {
  Plan(const Problem& problem, const SamplerOptions& options);

  Kernel kernel;                 ///< Never automatic.
  bool leaps;                    ///< Whether fresh draws from the envelope are mixed into it.
  std::size_t explorers;         ///< The chains that tune it.
  std::size_t start_candidates;  ///< Prior draws per chain, the best of which is its start.
  std::size_t tuning_steps;      ///< On level 0 alone, per chain, from those starts.
  std::size_t retuning_steps;    ///< The same, each time the correction has changed.
  std::size_t scouts;            ///< Climbs from the prior in search of modes, at first; 0 for no search.
  std::size_t max_modes;
  std::size_t mode_steps;         ///< Per chain, to tune the proposal to one of several modes.
  std::size_t correction_rounds;  ///< 0 without a correction.
  std::size_t points_per_round;
  std::size_t probes;                  ///< Finest solves that look for what the coarser levels overlook.
  std::size_t pilot_steps;             ///< Per chain and round, if the finest level must show the way.
  std::size_t warmup_steps;            ///< On all levels, per chain, after the tuning.
  std::vector<std::size_t> subchains;  ///< Per level.
  std::size_t max_solves;              ///< On the finest level.
  std::size_t patience;   ///< Draws per chain, after which chains that have not met count as stuck.
  std::size_t max_draws;  ///< Per chain.

  /// At most how many solves each level needs before the first draw, unless solves fail, a pilot
  /// is needed, or trajectories are longer than usual. The search for modes comes on top.
  std::vector<std::size_t> solves_before_draws;
  /// About how many solves each level needs in all, if the coarser levels guide the finest well.
  std::vector<std::size_t> likely_solves;
};

}  // namespace shoal::infer
