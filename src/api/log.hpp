#pragma once

#include <filesystem>
#include <string_view>

namespace shoal::api {

std::filesystem::path log_file(const std::filesystem::path& workspace);

/// Sends stderr to the workspace's log from now on, or nowhere if that cannot be opened.
void open_log(const std::filesystem::path& workspace);

/// Has `log` write to the workspace's log as well as to stderr. Call it before starting threads.
void also_keep_log(const std::filesystem::path& workspace);

/// Writes a line with the time to stderr. It never fails.
void log(std::string_view event);

}  // namespace shoal::api
