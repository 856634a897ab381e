#pragma once

#include "study/problem_file.hpp"

namespace shoal::study {

struct LevelTrial {
  std::optional<Vector> outputs;  ///< None for a surrogate, or if the solve failed.
  std::string failure;
  double log_likelihood = 0;
  double seconds = 0;
  std::size_t likely_solves = 0;  ///< In the whole study.
};

/// One solve of each level at the prior's median, and what that says of the study's cost.
struct Trial {
  Vector point;
  std::vector<LevelTrial> levels;
  std::size_t servers = 0;
  double likely_solve_seconds = 0;  ///< Summed over the servers.
  double likely_wall_seconds = 0;
};

Trial try_each_level(const ProblemFile& file);

}  // namespace shoal::study
