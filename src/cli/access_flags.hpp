#pragma once

#include "cli/command.hpp"
#include "http/access.hpp"

namespace shoal::cli {

/// Adds --listen and --allow. The token has no option, because every user can read a command line.
inline void add_access_flags(const Command& command, http::Access& access) {
  command.optional(
      "--listen ADDRESS", access.listen,
      "Admit others, by the printed URL's token; 0.0.0.0 is every address (default: only you, on loopback)");
  command.optional("--allow CIDR", access.allow,
                   "A network such as 10.1.0.0/16 that needs no token; may be repeated");
}

}  // namespace shoal::cli
