#pragma once

#include "core/process.hpp"
#include "sites/errand.hpp"

namespace shoal::sites {

/// Measures sessions on this machine every few seconds, all in one pass over /proc.
class UsageMeter {
 public:
  using Callback = std::function<void(double cpu_seconds, std::size_t resident_bytes)>;

  explicit UsageMeter(http::Loop& loop) : timer_(loop), errand_(loop) { measure_in(std::chrono::seconds(1)); }

  void watch(pid_t session, Callback callback) { watched_[session] = {std::move(callback)}; }
  void forget(pid_t session) { watched_.erase(session); }

 private:
  struct Watched {
    Callback callback;
    double cpu_seconds = 0;  // The most seen: a process that leaves the session takes its time along.
  };

  void measure_in(std::chrono::seconds delay);
  void deliver(const std::map<pid_t, SessionUsage>& sessions);

  std::map<pid_t, Watched> watched_;
  http::Timer timer_;
  Errand errand_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace shoal::sites
