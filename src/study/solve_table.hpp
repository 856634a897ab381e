#pragma once

#include <filesystem>
#include <fstream>

#include "core/evaluator.hpp"

namespace shoal::study {

/// solves.csv: a row for each solve of a study. Until it is finished, its name is solves.csv.part.
class SolveTable {
 public:
  SolveTable(const std::filesystem::path& folder, const std::vector<std::string>& parameters,
             const std::vector<std::string>& outputs);

  void add(std::size_t level, std::string_view role, const Vector& x, std::uint64_t seed,
           const Outcome& outcome);
  void finish();

 private:
  void check_health() const;

  std::filesystem::path draft_;
  std::ofstream stream_;
  std::size_t outputs_;
};

}  // namespace shoal::study
