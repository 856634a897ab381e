#pragma once

#include "study/problem_file.hpp"

namespace shoal::study {

/// The running servers and the simulators of a problem file. Levels with the same command or URLs share a
/// pool, unless they have one of their own.
class Models {
 public:
  /// Starts the servers, and checks that every level's sizes fit the parameters and the data.
  explicit Models(const ProblemFile& file);

  const infer::Problem& problem() const { return problem_; }

 private:
  void open_simulators(const ProblemFile& file);

  std::vector<std::unique_ptr<Evaluator>> pools_;
  std::vector<std::unique_ptr<Evaluator>> simulators_;
  infer::Problem problem_;
};

}  // namespace shoal::study
