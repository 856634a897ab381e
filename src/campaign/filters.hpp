#pragma once

#include "campaign/workspace.hpp"

namespace shoal::campaign {

/// The conditions of a saved filter. Throws NotFound.
std::vector<std::string> filter_conditions(const View& view, const Executable& simulator,
                                           const std::string& name);

}  // namespace shoal::campaign
