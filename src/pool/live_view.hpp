#pragma once

#include "pool/status.hpp"

namespace shoal::pool {

/// Shows a balancer to the audience, if there is one, as `PoolView` in web/src/app/live/data.ts.
class LiveView {
 public:
  /// Seconds of the queue's history.
  static constexpr std::size_t remembered = 600;

  struct Sample {
    double time;
    std::size_t waiting = 0;
    std::size_t running = 0;
    std::size_t slots = 0;
    std::size_t done = 0;
  };

  LiveView(http::Loop& loop, const Router& router);

  void serve_at(const std::string& url);

 private:
  void show();

  const Router& router_;
  TimePoint began_ = Clock::now();
  std::string phase_ = "starting servers";
  Summary summary_;
  std::deque<Sample> history_;
  http::Timer next_;
};

}  // namespace shoal::pool
