#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/evaluator.hpp"
#include "pool/site.hpp"

namespace shoal::pool {

/// The most servers in a pool, and the most slots taken from one that is a balancer.
constexpr std::size_t max_servers = 10'000;

/// A pool has local servers, servers that already run, or both. See core/cores.hpp for their number.
struct PoolOptions {
  SiteOptions site;
  std::size_t servers = 1;
  std::vector<std::string> urls;
  /// Hears of lost and recovered servers, on the pool's thread. If empty, the news goes to stderr.
  std::function<void(const std::string&)> notify;
};

/// Starts the servers, and returns once every URL and one local server answer. Throws InputError, with
/// the server's last output, if they do not. This and `shape` throw Interrupted after a signal.
/// The servers end with the evaluator. UM-Bridge carries no seed, so a request's is ignored.
std::unique_ptr<Evaluator> start_pool(const PoolOptions& options);

}  // namespace shoal::pool
