#pragma once

#include "infer/sampler.hpp"
#include "store/evaluation_log.hpp"
#include "study/problem_file.hpp"

namespace shoal::study {

/// Throws InputError if a model refuses a [[series]]. `running` is the file's problem, with its evaluators.
void check_series(const ProblemFile& file, const infer::Problem& running);

/// Each [[series]] as `Series` in web/src/data.ts: draws from the prior and the posterior, through a
/// surrogate that is trained for it. One that fails is left out, and added to the result's notes.
Json::Array draw_series(const ProblemFile& file, const infer::Problem& running, store::EvaluationLog& log,
                        bool same_model, infer::Result& result);

}  // namespace shoal::study
