#pragma once

#include "infer/target.hpp"

namespace shoal::infer {

/// One step of the No-U-Turn sampler (Hoffman and Gelman, 2014), with the multinomial choice of
/// Betancourt (2017). It has no recursion, so it can wait for a solve at every leapfrog step.
/// With a depth of 1 it is the Metropolis-adjusted Langevin algorithm.
class Trajectory {
 public:
  /// `start` has its gradient. `step` must outlive the trajectory.
  Trajectory(const State& start, const Covariance& step, std::size_t max_depth, RandomStream random);

  bool is_done() const { return done_; }
  /// Sets `u` to the next point, whose state goes to `arrive`.
  void leapfrog(Vector& u);
  /// The state has its gradient, unless its density is zero.
  void arrive(const State& state, bool has_density);

  const State& choice() const { return whole_.choice; }
  std::size_t length() const { return length_; }
  /// The mean over its points of the chance that Metropolis would accept them.
  double acceptance() const { return acceptances_ / static_cast<double>(length_); }
  /// Whether the energy ran away, which shows a region that the steps are too long to enter.
  bool diverged() const { return diverged_; }

 private:
  /// Momenta and forces are in coordinates where a step has length 1 and no shape.
  struct End {
    Vector u;
    Vector momentum;
    Vector force;
  };

  /// A run of neighbouring points, in the order in which the trajectory is now growing.
  struct Span {
    Vector first;  // Momentum.
    Vector last;
    Vector sum;
    double log_weight = 0;
    std::size_t depth = 0;
    State choice;
  };

  Vector force_at(const State& state) const;
  void turn_at_random();
  bool append(Span& span, Span next, bool favour_next);

  const Covariance* step_;
  std::size_t max_depth_;
  RandomStream random_;
  End growing_;
  End resting_;
  double direction_ = 1;
  double first_log_weight_;
  Span whole_;
  std::vector<Span> pieces_;  // Of the next doubling, merged like the digits of a binary counter.
  std::size_t length_ = 0;
  double acceptances_ = 0;
  bool done_ = false;
  bool diverged_ = false;
};

}  // namespace shoal::infer
