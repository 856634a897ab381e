#pragma once

#include "infer/problem.hpp"
#include "infer/progress.hpp"
#include "infer/thinned.hpp"

namespace shoal::study {

/// Data as the model and the noise would give them at one draw.
struct Replicate {
  std::size_t draw;
  Vector values;
  double own_chi_square;       ///< Of these values against the draw's outputs.
  double observed_chi_square;  ///< Of the real data against them.
};

/// The posterior predictive distribution, at evenly spaced draws in bounded memory.
class Predictive {
 public:
  Predictive(const infer::Problem& problem, const infer::SamplerOptions& options);

  /// Takes the finest level's draws.
  void add(const infer::Draw& draw);

  /// By chain, with the same draws in each. Empty if the model returns a log-likelihood.
  std::vector<std::vector<Replicate>> replicates() const;
  /// The share of replicates that fit their draw worse than the data do. NaN if there are none.
  double p_value() const;

 private:
  struct Chain {
    std::size_t draws = 0;
    infer::Thinned<Replicate> kept;
  };

  const infer::Problem& problem_;
  std::uint64_t seed_;
  std::vector<Chain> chains_;
};

}  // namespace shoal::study
