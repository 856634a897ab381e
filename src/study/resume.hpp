#pragma once

#include "infer/progress.hpp"
#include "store/evaluation_log.hpp"
#include "study/problem_file.hpp"

namespace shoal::study {

/// A problem whose solves go through the log.
struct LoggedProblem {
  infer::Problem problem;
  std::vector<std::unique_ptr<Evaluator>> evaluators;
  std::vector<std::string> notes;  ///< Which levels start afresh, and why.
};

/// Offers each level the logged solves of the same model; with `same_model`, also if its command or
/// files have changed. A model can change unseen, too, so unless it has a fingerprint, a few logged
/// points are solved again.
LoggedProblem resume_from(store::EvaluationLog& log, const ProblemFile& file, const infer::Problem& problem,
                          bool same_model, infer::Observer& observer);

}  // namespace shoal::study
