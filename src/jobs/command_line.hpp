#pragma once

#include "jobs/job.hpp"

namespace shoal::jobs {

/// What follows a command: each argument after a space, quoted where bash needs it.
std::string argument_text(const std::vector<std::string>& arguments);

}  // namespace shoal::jobs
