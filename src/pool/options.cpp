#include "pool/options.hpp"

#include <algorithm>

#include "core/cores.hpp"
#include "core/error.hpp"

namespace shoal::pool {
namespace {

bool uses_our_cores(const PoolOptions& pool) {
  return pool.site.starts_servers() && pool.site.is_local();
}

void settle(PoolOptions& pool, std::size_t cores) {
  pool.check();
  if (!pool.site.starts_servers()) {
    pool.servers = pool.min_servers = pool.max_servers = 0;
    return;
  }
  if (!pool.servers && !pool.max_servers) {
    const std::size_t usual = uses_our_cores(pool) ? share_cores({}, pool.site.threads, cores).servers : 1;
    pool.servers = std::max(usual, pool.min_servers.value_or(0));
  }
  if (!pool.min_servers) pool.min_servers = pool.servers.value_or(1);
  // Even a pool that may be empty starts a server, to learn its models and to find a wrong command early.
  if (!pool.servers) pool.servers = std::max<std::size_t>(*pool.min_servers, 1);
  if (!pool.max_servers) pool.max_servers = pool.servers;
  if (uses_our_cores(pool))
    pool.site.threads = share_cores(pool.max_servers, pool.site.threads, cores).threads;
}

}  // namespace

void PoolOptions::check() const {
  if (min_servers && max_servers && *min_servers > *max_servers) {
    throw InputError("the minimum of {} servers is above the maximum of {}", *min_servers, *max_servers);
  }
  if (servers && (*servers < min_servers.value_or(0) || *servers > max_servers.value_or(*servers))) {
    throw InputError("the {} servers to start with are not between the minimum and the maximum", *servers);
  }
}

void settle(std::span<PoolOptions> pools, std::size_t cores) {
  const std::size_t sharing = std::max<std::size_t>(1, std::ranges::count_if(pools, uses_our_cores));
  for (PoolOptions& pool : pools) {
    settle(pool, std::max<std::size_t>(1, cores / sharing));
    if (const std::size_t total = *pool.max_servers + pool.urls.size(); total > max_servers) {
      throw InputError("a pool may have at most {} servers, not {}", max_servers, total);
    }
  }
}

Clock::duration duration_of(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace shoal::pool
