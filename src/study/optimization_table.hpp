#pragma once

#include "explore/search.hpp"
#include "study/method_table.hpp"
#include "study/optimization_goal.hpp"

namespace shoal::study {

/// The flags that stand in for the keys of the same names.
struct OptimizationFlags {
  MethodFlags method;
  std::string minimize;
  std::string maximize;
  std::optional<std::int64_t> budget;
};

/// [optimize], with the flags laid over it. Every fault is an InputError.
class OptimizationTable {
 public:
  OptimizationTable(const ProblemFile& file, const OptimizationFlags& flags);

  std::size_t level() const { return level_; }
  /// Only the running model knows how many outputs it has.
  Goal goal(const std::vector<std::string>& outputs) const;
  explore::SearchOptions options(const Goal& goal, std::uint64_t seed) const;

 private:
  const ProblemFile& file_;
  std::size_t level_;
  explore::SearchOptions options_;
  Goal::Kind kind_;
  std::optional<std::string> output_;  // A name or a number.
  std::string source_;                 // Of that, for messages.
};

}  // namespace shoal::study
