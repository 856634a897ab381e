#pragma once

#include "hosts/host.hpp"

namespace shoal::hosts {

/// A host behind one connection of the system's ssh. It is the user's own shared connection if one is open.
/// ssh may ask for a password or a second factor while this program has the terminal.
std::unique_ptr<Host> make_ssh_host(const std::string& name);

}  // namespace shoal::hosts
