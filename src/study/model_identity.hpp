#pragma once

#include "study/problem_file.hpp"

namespace shoal::study {

/// JSON that changes whenever a level's model visibly does: its name, config and fingerprint, its command or
/// URLs, its host and set-up, each program and file that the command names, and the modules beside those.
std::string model_identity(const ProblemFile& file, std::size_t level);

/// Whether two identities have the same name and config.
bool is_version_of(const std::string& first, const std::string& second);
/// The file or the setting in which they differ, for a message.
std::string first_difference(const std::string& before, const std::string& now);

}  // namespace shoal::study
