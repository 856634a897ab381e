#pragma once

#include <filesystem>
#include <string>

#include "jobs/job.hpp"

namespace shoal::campaign {

/// Why a command may have failed with this status, if a script that it names was saved on Windows. Else
/// empty. A shell's own messages about such a script name no cause.
std::string windows_script_in(const jobs::Program& program, const std::filesystem::path& directory,
                              int status);

}  // namespace shoal::campaign
