#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "dispatch/recovery.hpp"

namespace shoal::jobs {

/// One of a runner's recurring tasks. After a failure it keeps the reason, and pauses for longer each time.
class Chore {
 public:
  ~Chore();

  bool is_ready() const { return !thread_.joinable() && Clock::now() >= not_before_; }
  bool is_busy() const { return thread_.joinable(); }
  TimePoint not_before() const { return not_before_; }
  const std::string& trouble() const { return trouble_; }
  void forget_trouble() { trouble_.clear(); }

  /// Does the work now, if it is ready. Returns whether it succeeded.
  bool run(const std::function<void()>& work);
  /// Does the work on another thread, and then calls `wake` there.
  void start(std::function<void()> work, std::function<void()> then, std::function<void()> wake);
  /// If that work has ended, well or not, calls `then` and returns true.
  bool finish();

 private:
  void note(std::string trouble);

  std::thread thread_;
  std::atomic<bool> done_ = false;
  std::string outcome_;
  std::function<void()> then_;
  dispatch::Recovery recovery_;
  TimePoint not_before_;
  std::string trouble_;
};

}  // namespace shoal::jobs
