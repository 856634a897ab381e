#pragma once

#include <cstdint>

#include "http/access.hpp"
#include "pool/options.hpp"

namespace shoal::pool {

struct BalancerOptions {
  std::uint16_t port = 0;
  http::Access access;
  std::filesystem::path trace;  ///< Empty for none.
};

/// Offers the pools as one UM-Bridge server, and prints its URL on stderr once it can be used.
/// Returns after SIGINT, SIGTERM or SIGHUP, when the servers have ended. Throws as `start_pool` does.
void balance(std::vector<PoolOptions> pools, const BalancerOptions& options);

}  // namespace shoal::pool
