#pragma once

#include <filesystem>

#include "cli/command.hpp"

namespace shoal::cli {

/// Adds the hidden flag by which the workspace's owner names the activity that it starts.
void add_activity_flag(const Command& command);

/// Runs a pool or a study. If there is a workspace, its pages show the work and can stop it.
ExitStatus run_as_activity(const std::string& kind, const std::string& name,
                           const std::filesystem::path& folder, const Command::Action& work);

}  // namespace shoal::cli
