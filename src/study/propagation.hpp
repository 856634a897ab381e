#pragma once

#include "study/frame.hpp"
#include "study/method_table.hpp"

namespace shoal::study {

/// Runs or resumes the study, writes its files, and returns its summary. `tolerance` is for every output.
Json run_propagation(ProblemFile& file, const Setup& setup, const MethodFlags& flags,
                     std::optional<double> tolerance);

}  // namespace shoal::study
