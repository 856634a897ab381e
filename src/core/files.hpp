#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace shoal {

/// The file's bytes. Throws InputError, with the cause, if it is unreadable or larger than the limit.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Replaces the file in one step: after a crash it holds the old content or the new, never a part.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace shoal
