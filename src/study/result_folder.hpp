#pragma once

#include <filesystem>
#include <string_view>

namespace shoal::study {

/// Whether a study writes a file or folder of this name beside its log.
bool is_result(std::string_view name);

/// Moves an earlier run's results into `previous`, so that a run that fails leaves none that seem its own.
void set_results_aside(const std::filesystem::path& folder);

/// Keeps servers from inheriting this open file. HDF5 and std::ofstream cannot be asked to, and a server
/// would hold HDF5's lock on it.
void keep_from_children(const std::filesystem::path& file);

/// Makes a finished NAME.part durable, and renames it to NAME.
void publish(const std::filesystem::path& draft);

}  // namespace shoal::study
