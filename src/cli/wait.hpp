#pragma once

#include "cli/form.hpp"

namespace shoal::cli {

/// Adds --detach and --keep-environment to a command that orders work.
void add_waiting_flags(const Form& form);

/// Sends a request that orders work and, unless it is detached or a dry run, shows its progress until it
/// ends. Fails if any of it failed or was cancelled. `conclude` may add to the reply once the work has ended.
ExitStatus order_and_wait(Call& call, std::string_view route,
                          const std::function<std::string(const Json&)>& describe,
                          const std::function<void(Json::Object&)>& conclude = nullptr);

}  // namespace shoal::cli
