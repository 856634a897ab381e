#pragma once

#include "campaign/operations.hpp"

namespace shoal::study {

/// Opens or makes the workspace, and sets its hosts to work. They start pools for the simulators that are
/// UM-Bridge models. Throws if another process has it open.
std::shared_ptr<campaign::Workspace> open_workspace_with_pools(const std::filesystem::path& folder);

}  // namespace shoal::study
