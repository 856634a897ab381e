#pragma once

// Private to this folder.
#include <sys/epoll.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/descriptor.hpp"
#include "http/loop.hpp"

namespace shoal::http {

using SteadyClock = std::chrono::steady_clock;

class Watcher {
 public:
  /// Takes epoll's flags. They are level-triggered: what is left unread is reported again.
  virtual void on_ready(std::uint32_t events) = 0;

 protected:
  ~Watcher() = default;
};

/// Uses epoll directly. Asio's reactor reads until it gets EAGAIN, which is a system call more for each
/// request, and it needs a buffer for each idle connection.
struct Loop::Context {
  using Task = std::function<void()>;
  using Alarm = std::pair<SteadyClock::time_point, std::uint64_t>;

  Context();

  /// False, with errno, if the descriptor cannot be watched.
  bool watch(int descriptor, std::uint32_t events, Watcher& watcher);
  void change(int descriptor, std::uint32_t events);
  /// No event follows. It is enough for a descriptor that is then closed.
  void forget(int descriptor) { watched_[descriptor].watcher = nullptr; }
  void unwatch(int descriptor);

  Alarm add_alarm(SteadyClock::duration delay, Task task);
  void remove_alarm(const Alarm& alarm);

  void run();
  void stop();
  void post(Task task);

  std::string input = std::string(std::size_t{256} << 10, '\0');  ///< Every connection reads into this.
  SteadyClock::time_point event_expected_by;

 private:
  struct Watched {
    Watcher* watcher = nullptr;
    std::uint32_t generation = 0;  // Tells the events of a closed descriptor from those of its successor.
  };

  int wait(std::span<epoll_event> events);
  void handle_events();
  void ring_alarms();
  void arm_clock();
  void take_foreign_tasks();

  Descriptor epoll_;
  Descriptor clock_;
  Descriptor bell_;
  std::vector<Watched> watched_;  // By descriptor.
  std::map<Alarm, Task> alarms_;
  std::uint64_t alarm_count_ = 0;
  SteadyClock::time_point armed_for_ = SteadyClock::time_point::max();
  unsigned polls_to_skip_ = 0;
  unsigned skips_after_miss_ = 0;
  std::deque<Task> tasks_;
  std::mutex mutex_;
  std::vector<Task> foreign_tasks_;  // From other threads.
  std::atomic<bool> stopping_ = false;
};

}  // namespace shoal::http
