#pragma once

#include "campaign/evaluators.hpp"
#include "campaign/job_row.hpp"
#include "campaign/workspace.hpp"

namespace shoal::campaign {

const Launch& launch_of(const View& view, EvaluatorState& state, const JobRow& run);
/// Whether a run is, or will be, made by the program as it is now.
bool is_current(const View& view, EvaluatorState& state, const JobRow& run);
/// Whether the run shows no sign that the program has changed since the evaluator was opened.
bool is_unchanged(const View& view, EvaluatorState& state, const JobRow& run);

}  // namespace shoal::campaign
