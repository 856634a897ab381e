#pragma once

#include "infer/chain.hpp"
#include "infer/thinned.hpp"

namespace shoal::infer {

/// What the chains of a single stage did in one window of warm-up, and what that says about the proposal.
class Window {
 public:
  struct Visit {
    Vector u;
    double log_density;
    Vector gradient;  ///< Empty if it is not known.
    std::size_t chain;
  };

  /// A proposal to start from, with steps of about a quarter of the prior's width.
  static Proposal first_proposal(Kernel kernel, const Prior& prior);
  /// The covariance of the density to which the proposal is tuned.
  static Covariance implied_covariance(const Proposal& proposal);

  /// A proposal whose step suits a density of that covariance.
  static Proposal suited_to(const Covariance& covariance, Kernel kernel);

  explicit Window(std::size_t chains);
  void add(std::size_t chain, const Step& step);

  /// The paths set the step's shape, and the acceptance rate its size. Earlier windows count only through
  /// the step they left, so the way in from a far start is soon forgotten.
  void adapt(Proposal& proposal, const Prior& prior) const;

  /// An even sample of each chain's states.
  std::vector<Visit> visits() const;
  /// Roughly how many independent points those are worth.
  double independent_points(const Proposal& proposal) const;
  double tries(Move move) const { return sum(move, &Score::tries); }
  double successes(Move move) const { return sum(move, &Score::chances); }

 private:
  struct Score {
    double tries = 0;
    double chances = 0;
  };
  /// Each chain has its own, so that no sum depends on the order in which solves finish.
  struct Path {
    Thinned<Visit> visits;
    std::array<Score, static_cast<std::size_t>(Move::from_prior) + 1> scores{};
  };

  double sum(Move move, double Score::* field) const;
  Vectors deviations(Vector Visit::* field, bool with_gradient) const;
  void adapt_trajectories(Proposal& proposal, double growth) const;

  std::vector<Path> paths_;
};

}  // namespace shoal::infer
