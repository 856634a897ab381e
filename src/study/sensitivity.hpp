#pragma once

#include "study/frame.hpp"
#include "study/method_table.hpp"

namespace shoal::study {

/// Runs or resumes the study, writes its files, and returns its summary.
Json run_sensitivity(ProblemFile& file, const Setup& setup, const MethodFlags& flags);

}  // namespace shoal::study
