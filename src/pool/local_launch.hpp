#pragma once

#include <set>

#include "pool/launcher.hpp"

namespace shoal::pool {

/// What the local servers of a pool share.
struct LocalSite {
  http::Loop& loop;
  PoolOptions options;
  /// A server may be slow to bind its port, and the stock C++ one would share it without a word.
  std::set<std::uint16_t> promised_ports;
};

/// Starts a server as a child process, on a port of its own.
std::unique_ptr<Launch> launch_locally(std::shared_ptr<LocalSite> site, Launch::Events events);

}  // namespace shoal::pool
