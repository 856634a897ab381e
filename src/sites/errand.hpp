#pragma once

#include <thread>

#include "http/loop.hpp"

namespace shoal::sites {

/// Takes blocking work off a loop, one piece at a time. The destructor waits for the piece in progress.
class Errand {
 public:
  using Sequel = std::function<void()>;

  explicit Errand(http::Loop& loop) : loop_(loop) {}

  bool busy() const { return *busy_; }

  /// The work runs on another thread and must not throw. What it returns runs on the loop, unless this object
  /// has gone by then.
  void start(std::function<Sequel()> work) {
    *busy_ = true;
    thread_ = std::jthread([&loop = loop_, busy = std::weak_ptr(busy_), work = std::move(work)] {
      loop.post([busy, sequel = work()] {
        if (busy.expired()) return;
        *busy.lock() = false;
        sequel();
      });
    });
  }

 private:
  http::Loop& loop_;
  std::shared_ptr<bool> busy_ = std::make_shared<bool>(false);
  std::jthread thread_;
};

}  // namespace shoal::sites
