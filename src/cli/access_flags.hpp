#pragma once

#include "cli/command.hpp"
#include "http/access.hpp"

namespace shoal::cli {

/// Adds --listen and --allow. The token has no option, because every user can read a command line.
inline void add_access_flags(const Command& command, http::Access& access) {
  command.optional("--listen", access.listen,
                   "Listen on this address (0.0.0.0 for all), and admit whoever has the printed URL's token");
  command.optional("--allow", access.allow,
                   "A network such as 10.1.0.0/16 that needs no token; may be repeated");
}

}  // namespace shoal::cli
