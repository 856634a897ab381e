#pragma once

#include "cli/command.hpp"

// Each function adds one command to the program, and lives in the file of that name.
namespace shoal::cli {}  // namespace shoal::cli
