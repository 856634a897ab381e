#pragma once

#include "jobs/job.hpp"

namespace shoal::jobs {

/// What follows a command: each argument after a space, quoted where bash needs it.
std::string argument_text(const std::vector<std::string>& arguments);

/// The first word of a command that is surely one simple command, which `exec` could precede. Else empty.
std::string lone_program(std::string_view command);

}  // namespace shoal::jobs
