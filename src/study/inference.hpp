#pragma once

#include "infer/sampler.hpp"
#include "study/problem_file.hpp"

namespace shoal::study {

/// Runs or resumes the study, with progress on stderr, and writes its files into the folder.
infer::Result run_inference(const ProblemFile& file, const std::filesystem::path& folder);

}  // namespace shoal::study
