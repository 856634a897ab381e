#pragma once

#include "cli/command.hpp"

namespace shoal::cli {

/// Adds `fit` to `shoal surrogate`.
void add_fit(Command parent);

}  // namespace shoal::cli
