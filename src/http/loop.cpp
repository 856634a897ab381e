#include "http/loop.hpp"

#include <sys/epoll.h>

#include <cstring>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "http/context.hpp"

namespace shoal::http {

Loop::Loop() : context_(std::make_unique<Context>()) {}
Loop::~Loop() = default;

void Loop::run() {
  context_->run();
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
  context_->stop();
}

void Loop::post(std::function<void()> task) {
  context_->post(std::move(task));
}

void Loop::expect_event_by(SteadyClock::time_point time) {
  context_->event_expected_by = time;
}

void Timer::after(SteadyClock::duration delay, std::function<void()> task) {
  cancel();
  alarm_ = context_.add_alarm(delay, std::move(task));
}

void Timer::cancel() {
  if (alarm_.second != 0) context_.remove_alarm(std::exchange(alarm_, {}));
}

struct ReadWatch::State final : Watcher, std::enable_shared_from_this<State> {
  State(Loop& loop, int native, std::function<bool()> callback)
      : context(loop.context()), descriptor(native), on_readable(std::move(callback)) {}

  void on_ready(std::uint32_t /*events*/) override {
    const auto self = shared_from_this();  // The callback may destroy the watch.
    if (!on_readable()) end();
  }
  void end() {
    if (descriptor >= 0) context.unwatch(std::exchange(descriptor, -1));
  }

  Loop::Context& context;
  int descriptor;
  std::function<bool()> on_readable;
};

ReadWatch::ReadWatch(Loop& loop, int descriptor, std::function<bool()> on_readable)
    : state_(std::make_shared<State>(loop, descriptor, std::move(on_readable))) {
  if (!loop.context().watch(descriptor, EPOLLIN, *state_)) {
    throw Error("cannot watch a descriptor: {}", std::strerror(errno));
  }
}

ReadWatch::~ReadWatch() {
  state_->end();
}

}  // namespace shoal::http
