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

/// Offers each level the logged solves of the same model. A model can change unseen, through a file
/// that its command does not name, so unless it has a fingerprint, one logged point is solved again.
LoggedProblem resume_from(store::EvaluationLog& log, const ProblemFile& file, const infer::Problem& problem,
                          infer::Observer& observer);

}  // namespace shoal::study
