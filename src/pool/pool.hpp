#pragma once

#include "core/evaluator.hpp"
#include "pool/options.hpp"

namespace shoal::pool {

/// Starts the servers, and returns once every URL and one started server answer. Throws InputError, with
/// the server's last output, if they do not. This and `shape` throw Interrupted after a signal.
/// The servers end with the evaluator. UM-Bridge carries no seed, so a request's is ignored.
/// Quick evaluations that wait go to shoal's own servers in batches.
std::unique_ptr<Evaluator> start_pool(const PoolOptions& options);

/// The same, but it returns at once, and `on_started` later hears how the start went.
std::unique_ptr<Evaluator> begin_pool(
    PoolOptions options, std::function<void(const std::optional<std::string>& failure)> on_started);

/// The same for pools that start side by side, share the cores, and share a trace if one is named.
std::vector<std::unique_ptr<Evaluator>> start_pools(std::vector<PoolOptions> pools,
                                                    const std::filesystem::path& trace = {});

}  // namespace shoal::pool
