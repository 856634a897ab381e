#pragma once

#include "infer/envelope.hpp"

namespace shoal::infer {

/// A part of level 0's posterior that short steps do not leave.
struct Mode {
  Envelope envelope;
  Covariance step;     ///< Of a walk or a leapfrog step, as tuned here.
  double share = 1;    ///< Of the posterior, as warm-up estimates it.
  double at_most = 1;  ///< Above `share` if the levels disagree too much here for a firm estimate.
};

/// The separate modes of a posterior, or none if it is of one piece. They divide the space among them:
/// a point belongs to the mode whose envelope is highest there.
class Modes : public std::vector<Mode> {
 public:
  std::size_t index_at(const Vector& u) const;

  // Each move fills `to`, and returns the logarithm of its Hastings ratio.
  /// A Gaussian step with the shape that suits the present mode.
  double walk(const Vector& from, RandomStream& random, Vector& to) const;
  /// A fresh draw from the mixture of the envelopes.
  double leap(const Vector& from, RandomStream& random, Vector& to) const;
  /// To the like point of another mode. Unlike a leap, it passes in many dimensions too.
  double jump(const Vector& from, RandomStream& random, Vector& to) const;

 private:
  double odds(std::size_t index) const;
  std::size_t pick(RandomStream& random) const;
  double log_mixture(const Vector& u) const;
};

/// The logarithm of the sum of the terms' exponentials.
double log_sum(const Vector& terms);

}  // namespace shoal::infer
