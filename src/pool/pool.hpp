#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/evaluator.hpp"

namespace shoal::pool {

/// The most servers in a pool, and the most slots taken from one that is a balancer.
constexpr std::size_t max_servers = 10'000;

/// A pool has local servers, servers that already run, or both. See core/cores.hpp for their number.
struct PoolOptions {
  std::vector<std::string> command;  ///< Starts one server, which must listen on 127.0.0.1:$PORT.
  std::filesystem::path directory;   ///< Where it runs; empty for the current one.
  std::size_t servers = 1;
  std::size_t threads = 1;  ///< Each server's OMP_NUM_THREADS.
  std::vector<std::string> urls;
  std::chrono::seconds start_timeout{300};  ///< For a local server to answer.
  /// Hears of lost and recovered servers, on the pool's thread. If empty, the news goes to stderr.
  std::function<void(const std::string&)> notify;
};

/// Starts the servers, and returns once every URL and one local server answer. Throws InputError, with
/// the server's last output, if they do not. This and `shape` throw Interrupted after a signal.
/// The servers end with the evaluator. UM-Bridge carries no seed, so a request's is ignored.
std::unique_ptr<Evaluator> start_pool(const PoolOptions& options);

}  // namespace shoal::pool
