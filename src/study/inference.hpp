#pragma once

#include "infer/sampler.hpp"
#include "study/problem_file.hpp"

namespace shoal::study {

/// Runs or resumes the study, with progress on stderr, and writes its files into the folder.
/// With `same_model` the user vouches that a changed command or file computes what it did.
infer::Result run_inference(const ProblemFile& file, const std::filesystem::path& folder, bool same_model);

}  // namespace shoal::study
