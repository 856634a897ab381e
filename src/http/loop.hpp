#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

namespace shoal::http {

/// An event loop on one thread. Whatever is built on a loop
/// is used on that loop's thread, and is destroyed before the loop.
class Loop {
 public:
  struct Context;

  Loop();
  ~Loop();

  /// Handles events until `stop` is called. Exceptions from callbacks pass through.
  void run();
  /// The same, but it also throws Interrupted when a signal that `catch_interrupts` caught has arrived.
  void run_interruptibly();
  void stop();                            ///< Thread-safe.
  void post(std::function<void()> task);  ///< Thread-safe.
  /// Says that an event is likely within microseconds. Until then the loop polls briefly before it sleeps,
  /// which spares both sides the cost of a wake-up. It stops doing so when the polls come to nothing.
  void expect_event_by(std::chrono::steady_clock::time_point time);

  Context& context() { return *context_; }

 private:
  std::unique_ptr<Context> context_;
};

/// Calls back once. Setting it again, cancelling it or destroying it withdraws the call.
class Timer {
 public:
  explicit Timer(Loop& loop) : context_(loop.context()) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  void after(std::chrono::steady_clock::duration delay, std::function<void()> task);
  void cancel();

 private:
  Loop::Context& context_;
  std::pair<std::chrono::steady_clock::time_point, std::uint64_t> alarm_;
};

/// Calls back whenever a descriptor can be read, until the callback returns false or this object
/// is destroyed. The descriptor stays its owner's.
class ReadWatch {
 public:
  ReadWatch(Loop& loop, int descriptor, std::function<bool()> on_readable);
  ReadWatch(const ReadWatch&) = delete;
  ReadWatch& operator=(const ReadWatch&) = delete;
  ~ReadWatch();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace shoal::http
