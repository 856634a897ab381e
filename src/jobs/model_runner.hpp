#pragma once

#include "core/evaluator.hpp"
#include "jobs/runner.hpp"

namespace shoal::jobs {

/// The servers that a simulator's runs need.
struct PoolOrder {
  const hosts::HostSpec& host;
  const Program& program;
  const Resources& resources;
  std::size_t servers;  ///< To begin with.
  std::size_t most_servers;
};

/// Hears once, on any thread, whether the servers have come up.
using OnStarted = std::function<void(const std::optional<std::string>& failure)>;
/// It does not wait for the servers. Throws InputError for an order that cannot be met.
using PoolStarter = std::function<std::unique_ptr<Evaluator>(const PoolOrder&, OnStarted)>;

/// The runner for simulators that are UM-Bridge models. It keeps servers up while it has work for them.
/// They end with it, so the next runner repeats the solves that were under way.
std::unique_ptr<Runner> make_model_runner(hosts::HostSpec host, Ledger& ledger, PoolStarter start_pool);

}  // namespace shoal::jobs
