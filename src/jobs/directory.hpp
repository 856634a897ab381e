#pragma once

#include <functional>
#include <span>

#include "jobs/job.hpp"

// The directory of a job on this machine, before and after it runs.
namespace shoal::jobs {

/// Writes a file that need not outlast a crash. Throws Error.
void put_file(const std::filesystem::path& path, std::string_view content, bool executable = false);
/// Removes a tree, even one with folders that may not be written.
void erase_tree(const std::filesystem::path& path);
/// Replaces whatever is at `to`, across file systems if need be.
void move_tree(const std::filesystem::path& from, const std::filesystem::path& to);

/// Makes `directory` anew, with all that the job finds there at its start. If the local pre-process script
/// fails, or an input cannot be read, it returns the fault. `is_unwanted` ends that script early.
std::string furnish(const std::filesystem::path& directory, const Job& job, const Program& program,
                    const Resources& resources, const std::function<bool()>& is_unwanted);

/// How the job ended, if its directory holds a complete record of that.
std::optional<Ending> ending_in(const std::filesystem::path& directory, const std::string& job);

/// Returns once these directories, which share a file system, would outlast a power cut. Throws Error.
void make_durable(std::span<const std::filesystem::path> directories);

}  // namespace shoal::jobs
