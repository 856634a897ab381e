#pragma once

#include "http/listener.hpp"
#include "pool/router.hpp"

namespace shoal::pool {

/// Evaluates a client's batch, each point as a job of the pool that takes it, and replies with a result or
/// an error for each. Only two turns' worth of points are queued at a time, so that other clients wait
/// behind those and not behind the batch.
void spread_batch(Router& router, const std::shared_ptr<http::Exchange>& exchange, std::string client);

}  // namespace shoal::pool
