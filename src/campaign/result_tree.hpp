#pragma once

#include <filesystem>
#include <string>

#include "campaign/records.hpp"

// Where files lie, relative to the workspace's results: <simulator>/<set>/<run>, with an analysis inside the
// directory of its run or set.
namespace shoal::campaign {

/// Lies in a set's directory, for those who browse the tree.
constexpr const char* parameters_file = "_parameters.json";

std::string set_directory(const Executable& simulator, const Id& set);
/// `run` is empty but for an analysis of a run.
std::string job_directory(const Executable& simulator, const Id& set, const Id& run, const Id& job);

/// Also erases what a simulator left read-only.
std::error_code erase_directory(const std::filesystem::path& results, const std::string& directory);

}  // namespace shoal::campaign
