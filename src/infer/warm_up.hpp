#pragma once

#include "infer/ensemble.hpp"
#include "infer/plan.hpp"

namespace shoal::infer {

/// Everything before the first draw: trains the surrogates, tunes the walk, learns the corrections and
/// takes the first steps. Nothing adapts in the chains that it returns.
std::unique_ptr<Ensemble> warm_up(const Problem& problem, const SamplerOptions& options, const Plan& plan,
                                  Solves& solves, std::vector<std::string>& notes);

}  // namespace shoal::infer
