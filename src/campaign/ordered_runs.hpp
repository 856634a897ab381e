#pragma once

#include "campaign/change.hpp"
#include "campaign/evaluators.hpp"

namespace shoal::campaign {

/// Finds the run that answers a request, or makes it. Returns whether it is the evaluator's own.
std::pair<JobRef, bool> run_for(Change& change, EvaluatorState& state, const Executable& simulator,
                                const Fields& request);

}  // namespace shoal::campaign
