#pragma once

#include "jobs/job.hpp"

namespace shoal::jobs {

/// The globs with each {a,b} written out. Throws InputError past the limits.
std::vector<std::string> without_braces(const std::vector<std::string>& globs);

/// Copies what the globs pick from a run, or everything that is not hidden if there are none. They know *,
/// **, ?, [] and {}. Throws InputError if the run cannot be read, and other errors if the copy cannot be
/// written. Returns whether they picked anything.
bool copy_inputs(const InputRun& run, const std::vector<std::string>& globs, const std::filesystem::path& to);

}  // namespace shoal::jobs
