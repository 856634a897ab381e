#pragma once

#include "study/problem_file.hpp"

namespace shoal::study {

/// A text that changes whenever the model visibly does: its command or URLs, the content of each
/// program and file that the command names, its name, its config and its fingerprint.
std::string model_identity(const ProblemFile& file, std::size_t level);

}  // namespace shoal::study
