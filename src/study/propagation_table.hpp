#pragma once

#include "explore/propagation.hpp"
#include "study/method_table.hpp"

namespace shoal::study {

/// [propagate], with the flags laid over it.
struct PropagationTable {
  PropagationTable(const ProblemFile& file, const MethodFlags& flags, std::optional<double> tolerance_flag);

  /// Fills in the tolerances and thresholds, whose keys may name outputs.
  void read_for_outputs(const std::vector<std::string>& names);

  MethodTable table;
  std::optional<double> tolerance_flag;
  explore::PropagationPlan plan;
  bool omits_failures;
  Vector probabilities{0.025, 0.5, 0.975};
  Vectors thresholds;  ///< Per output.
};

}  // namespace shoal::study
