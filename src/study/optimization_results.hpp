#pragma once

#include "explore/search.hpp"
#include "study/optimization_goal.hpp"

namespace shoal::study {

/// A search that has ended with at least one value.
struct Optimized {
  const ProblemFile& file;
  std::size_t level;
  const std::vector<std::string>& output_names;
  const Goal& goal;
  const explore::Search& search;
  Vector best_parameters;
  Vector best_outputs;  ///< Empty for a noisy model.
  std::string first_failure;

  Json::Object summary() const;
  /// As `OptimizationData` in web/src/report/optimize/data.ts, less what every report has.
  Json::Object report() const;
};

}  // namespace shoal::study
