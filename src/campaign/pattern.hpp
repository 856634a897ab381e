#pragma once

#include <regex.h>

#include <memory>
#include <string>

namespace shoal::campaign {

/// An extended regular expression of POSIX. Throws InputError, also for one that would cost too much.
std::shared_ptr<regex_t> compiled_pattern(const std::string& pattern);

}  // namespace shoal::campaign
