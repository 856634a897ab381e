#pragma once

#include "hosts/host.hpp"

namespace shoal::hosts {

/// A host behind one connection of the system's ssh. It is the user's own shared connection if one is open.
std::unique_ptr<Host> make_ssh_host(const std::string& name, Prompts prompts);

/// Whether the user's shared connection to a host is open.
bool has_shared_connection(const std::string& name);

}  // namespace shoal::hosts
