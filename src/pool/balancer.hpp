#pragma once

#include <cstdint>

#include "pool/pool.hpp"

namespace shoal::pool {

/// Offers a pool as one UM-Bridge server on loopback, and prints its URL on stderr once it can be used.
/// Returns after SIGINT, SIGTERM or SIGHUP, when the servers have ended. Throws as `start_pool` does.
void balance(const PoolOptions& options, std::uint16_t port);

}  // namespace shoal::pool
