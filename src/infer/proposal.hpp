#pragma once

#include "infer/modes.hpp"
#include "infer/problem.hpp"

namespace shoal::infer {

/// The kinds of step on level 0. Each is reversible, and so is a choice among them at fixed odds.
enum class Move {
  walk,            ///< Gaussian, around the present point.
  crank_nicolson,  ///< Keeps the prior in place, whatever the dimension (Cotter et al., 2013).
  difference,      ///< Along the difference of two past states (ter Braak and Vrugt, 2008).
  trajectory,      ///< Along the gradient.
  leap,            ///< A fresh draw from the envelope.
  jump,            ///< To the like point of another mode.
  from_prior,      ///< A fresh draw from about the prior, which may reach modes that no walk would.
};

/// How level 0 proposes, in the free coordinates.
struct Proposal {
  Kernel kernel = Kernel::random_walk;
  /// The covariance of a walk, of pCN's noise, or of one leapfrog step's drift.
  Covariance step;
  /// For a trajectory, `step` as a multiple of what would suit a normal density.
  double boldness = 1;
  double share_from_prior = 0;
  double share_of_leaps = 0;
  Envelope envelope;
  Modes modes;      ///< If there are any, their steps and envelopes take the place of those above.
  Vectors archive;  ///< The past states of DE-MC(Z).

  Move choose(RandomStream& random) const;
  const Covariance& step_at(const Vector& u) const {
    return modes.empty() ? step : modes[modes.index_at(u)].step;
  }
  const Envelope& envelope_at(const Vector& u) const {
    return modes.empty() ? envelope : modes[modes.index_at(u)].envelope;
  }
  /// The move whose size `step` sets.
  Move tuned_move() const;
  /// Makes any move but a trajectory, and returns the logarithm of its Hastings ratio.
  double draw(Move move, const Prior& prior, const Vector& from, RandomStream& random, Vector& to) const;
  /// For pCN, the share of the prior's variance that a step renews.
  double renewal(const Prior& prior) const;
};

}  // namespace shoal::infer
