#pragma once

#include "study/frame.hpp"
#include "study/optimization_table.hpp"

namespace shoal::study {

/// Runs or resumes the search, writes its files, and returns the summary.
Json run_optimization(ProblemFile& file, const Setup& setup, const OptimizationFlags& flags);

}  // namespace shoal::study
