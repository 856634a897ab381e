#pragma once

#include "pool/router.hpp"

// What a balancer is doing, for programs and for people.
namespace shoal::pool {

Json status_of(const Router& router);

/// In Prometheus's text format, version 0.0.4.
std::string metrics_of(const Router& router);

/// Says in one line what the pools are doing, and how fast since it was last asked.
class Summary {
 public:
  std::string line(const Router& router, TimePoint now);

 private:
  TimePoint last_time_ = Clock::now();
  std::size_t last_done_ = 0;
};

}  // namespace shoal::pool
