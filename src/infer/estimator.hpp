#pragma once

#include "infer/chain.hpp"
#include "infer/diagnostics.hpp"

namespace shoal::infer {

/// The means of many series that run in every chain, with their standard errors, in bounded memory.
/// Neighbouring values are merged into batches, which double in length whenever there are too many.
class BatchMeans {
 public:
  BatchMeans(std::size_t series, std::size_t chains);

  void add(std::size_t chain, const Vector& values);
  /// Every chain must have had equally many values.
  Estimate estimate(std::size_t series) const;

 private:
  struct Batches {
    Vectors sums;  // The last batch may be incomplete.
    std::size_t length = 1;
    std::size_t count = 0;
  };

  std::size_t capacity_;
  std::vector<Batches> chains_;
};

/// Estimates the posterior means of the parameters, and after them of the finest model's outputs.
///
/// The multilevel estimate is the mean of level 0's states plus, for each finer stage, the mean of its
/// state after a step less the proposal of that step. A proposal has the law of the average state of its
/// subchain, so all but the finest term cancel in expectation. The terms are correlated, so they are
/// totalled per finest step, and the error is that of this one series.
class Estimator {
 public:
  /// The target must outlive it.
  Estimator(const Target& target, std::size_t chains);

  void add(std::size_t chain, const Step& step);

  Estimate plain(std::size_t quantity) const { return plain_.estimate(quantity); }
  Estimate multilevel(std::size_t quantity) const {
    return (target_.top() > 0 ? multilevel_ : plain_).estimate(quantity);
  }

 private:
  void add_term(double weight, const State& state, std::size_t stage, Vector& total) const;

  const Target& target_;
  Vector weights_;  // Per stage: one over its steps per finest step.
  Vectors totals_;  // Per chain, in the present finest step.
  BatchMeans plain_;
  BatchMeans multilevel_;
};

}  // namespace shoal::infer
