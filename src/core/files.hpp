#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace shoal {

/// The file's bytes. Throws InputError, with the cause, if it is unreadable or larger than the limit.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Replaces the file in one step: after a crash it holds the old content or the new, never a part.
void write_file(const std::filesystem::path& path, std::string_view content);

/// False, with errno set, if the file takes no more.
bool write_all(int file, std::string_view text);
/// False if the other end has gone, which raises no SIGPIPE, or if the socket's time limit has passed.
bool send_all(int socket, std::string_view bytes);

/// Goes by the names alone, and so follows no link. A path lies within itself.
bool lies_within(const std::filesystem::path& inner, const std::filesystem::path& outer);

}  // namespace shoal
