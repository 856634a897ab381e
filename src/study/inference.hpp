#pragma once

#include "infer/sampler.hpp"
#include "study/frame.hpp"

namespace shoal::study {

/// Runs or resumes the study, with progress on stderr, and writes its files into the folder.
infer::Result run_inference(ProblemFile& file, const Setup& setup);

}  // namespace shoal::study
