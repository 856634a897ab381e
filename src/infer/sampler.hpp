#pragma once

#include "infer/diagnostics.hpp"
#include "infer/problem.hpp"
#include "infer/progress.hpp"

namespace shoal::infer {

struct LevelResult {
  LevelTally tally;
  /// An even sample of the level's states after warm-up; empty if the level was skipped. On a coarser
  /// level these are proposals, and follow neither its own posterior nor the finest's.
  Vectors states;
};

/// Two estimates of one posterior mean. With a single level they are the same.
struct Estimates {
  Estimate plain;       ///< The mean over the draws.
  Estimate multilevel;  ///< It also uses the coarser levels' states, and the rejected proposals.
};

struct Result {
  bool converged = false;
  std::vector<std::string> notes;  ///< Sentences for the user.
  std::vector<Vectors> draws;      ///< By parameter, chain and draw.
  std::vector<Diagnostics> parameters;
  std::vector<Estimates> parameter_means;
  std::vector<Estimates> output_means;  ///< Of the finest model.
  std::string proposal;                 ///< What ran, in the problem file's words.
  std::string correction;
  std::vector<LevelResult> levels;
  Vectors outputs;  ///< Of the finest model, at each of its level's `states`.

  /// The misfit of the best of those outputs; none if the model returns a log-likelihood.
  std::optional<double> least_chi_square;

  std::size_t draws_per_chain() const { return draws[0][0].size(); }
};

/// Samples the posterior of the finest level. The draws depend on the problem and the options alone.
Result sample(const Problem& problem, const SamplerOptions& options, Observer& observer);

}  // namespace shoal::infer
