#pragma once

#include <span>

#include "sites/site.hpp"

namespace shoal::pool {

/// The most servers in a pool, and the most slots taken from one that is a balancer.
constexpr std::size_t max_servers = 10'000;
/// The most seconds in a timeout: about three years.
constexpr double max_seconds = 1e8;

/// A pool has servers that it starts, servers that already run, or both. Others may join a balancer's.
struct PoolOptions {
  sites::SiteOptions site;
  /// How many it starts at first, and between which numbers it shrinks and grows. See `settle`.
  std::optional<std::size_t> servers;
  std::optional<std::size_t> min_servers;
  std::optional<std::size_t> max_servers;
  std::vector<std::string> urls;
  Clock::duration idle_timeout = std::chrono::minutes(5);
  std::optional<Clock::duration> timeout;  ///< For one solve.
  std::string name;                        ///< Tells it from other pools.

  // Only a balancer uses these.
  std::vector<std::string> models;  ///< Those that it takes; if empty, all that its servers offer.
  Json config = Json::Object{};     ///< It takes only requests whose config has these members.
  std::size_t max_queue = 100'000;
  std::size_t max_queue_mib = 1024;

  /// Hears of lost and recovered servers, on the pool's thread. If empty, the news goes to stderr.
  sites::Notify notify;

  /// Throws InputError if the numbers of servers contradict each other.
  void check() const;
};

/// Fills in every number of servers that was left open, and the threads of local servers. Local pools get
/// equal shares of the cores, which they fill at their largest. Throws InputError.
void settle(std::span<PoolOptions> pools, std::size_t cores);

Clock::duration duration_of(double seconds);

}  // namespace shoal::pool
