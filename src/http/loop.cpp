#include "http/loop.hpp"

#include "core/interrupt.hpp"
#include "http/context.hpp"

#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>

namespace shoal::http {

using SteadyClock = std::chrono::steady_clock;

Loop::Loop() : context_(std::make_unique<Context>()) {}
Loop::~Loop() = default;

void Loop::run() {
  const auto keep_running = asio::make_work_guard(context_->io);
  context_->io.run();
  context_->io.restart();
}

void Loop::run_interruptibly() {
  Timer timer(*this);
  const std::function<void()> check = [&] {
    throw_if_interrupted();
    timer.after(std::chrono::milliseconds(50), check);
  };
  check();
  run();
}

void Loop::stop() {
  context_->io.stop();
}

void Loop::post(std::function<void()> task) {
  asio::post(context_->io, std::move(task));
}

struct Timer::State {
  explicit State(Loop& loop) : timer(loop.context().io) {}

  asio::basic_waitable_timer<SteadyClock, asio::wait_traits<SteadyClock>, Executor> timer;
  std::uint64_t setting = 0;  // Asio cannot cancel a wait that has expired but not yet been handled.
};

Timer::Timer(Loop& loop) : state_(std::make_shared<State>(loop)) {}

Timer::~Timer() {  // NOLINT(bugprone-exception-escape): cancelling a timer cannot fail.
  cancel();
}

void Timer::after(SteadyClock::duration delay, std::function<void()> task) {
  state_->timer.expires_after(delay);
  state_->timer.async_wait([state = state_, setting = ++state_->setting, task = std::move(task)](ErrorCode) {
    if (state->setting == setting) task();
  });
}

void Timer::cancel() {
  ++state_->setting;
  state_->timer.cancel();
}

struct ReadWatch::State : std::enable_shared_from_this<State> {
  State(Loop& loop, int native, std::function<bool()> callback)
      : descriptor(loop.context().io, native), on_readable(std::move(callback)) {}

  void wait() {
    descriptor.async_wait(asio::posix::descriptor_base::wait_read, [self = shared_from_this()](ErrorCode) {
      if (self->descriptor.is_open() && self->on_readable() && self->descriptor.is_open()) self->wait();
    });
  }

  asio::posix::basic_stream_descriptor<Executor> descriptor;
  std::function<bool()> on_readable;
};

ReadWatch::ReadWatch(Loop& loop, int descriptor, std::function<bool()> on_readable)
    : state_(std::make_shared<State>(loop, descriptor, std::move(on_readable))) {
  state_->wait();
}

ReadWatch::~ReadWatch() {
  state_->descriptor.release();
}

}  // namespace shoal::http
