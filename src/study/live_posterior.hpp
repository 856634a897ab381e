#pragma once

#include "infer/progress.hpp"
#include "infer/thinned.hpp"
#include "study/problem_file.hpp"

namespace shoal::study {

/// Shows a running inference to the audience, if there is one, as `InferenceView` in
/// web/src/app/live/data.ts.
class LivePosterior {
 public:
  explicit LivePosterior(const ProblemFile& file);

  void add(const infer::Draw& draw);
  void show(const infer::Progress& progress);

 private:
  const ProblemFile& file_;
  std::size_t parameters_;  // The first so many are shown.
  std::size_t capacity_;    // Per chain.
  std::vector<infer::Thinned<Vector>> chains_;
  Sizes counts_;
  Vectors tests_;  // Each is the draws per chain, the least ESS and the largest R-hat.
};

}  // namespace shoal::study
