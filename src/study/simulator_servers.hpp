#pragma once

#include "campaign/operations.hpp"

namespace shoal::study {

/// As `campaign::open_workspace`, but its hosts also start pools for the simulators that are UM-Bridge
/// models.
std::shared_ptr<campaign::Workspace> open_workspace_with_pools(const std::filesystem::path& folder);

}  // namespace shoal::study
