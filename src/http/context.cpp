#include "http/context.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "core/error.hpp"

namespace shoal::http {
namespace {

thread_local const Loop::Context* running = nullptr;

bool control(int epoll, int operation, int descriptor, std::uint32_t events, std::uint64_t generation) {
  epoll_event event{.events = events, .data = {.u64 = generation << 32 | descriptor}};
  return epoll_ctl(epoll, operation, descriptor, &event) == 0;
}

}  // namespace

Loop::Context::Context()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)),
      clock_(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)),
      bell_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  // As edges, so that neither needs to be read.
  for (const int descriptor : {clock_.get(), bell_.get()}) {
    if (descriptor < 0 || !control(epoll_.get(), EPOLL_CTL_ADD, descriptor, EPOLLIN | EPOLLET, 0)) {
      throw Error("cannot make an event loop: {}", std::strerror(errno));
    }
  }
}

bool Loop::Context::watch(int descriptor, std::uint32_t events, Watcher& watcher) {
  if (descriptor < 0) return false;
  if (std::cmp_greater_equal(descriptor, watched_.size())) watched_.resize(descriptor + 1);
  Watched& entry = watched_[descriptor];
  if (!control(epoll_.get(), EPOLL_CTL_ADD, descriptor, events, entry.generation + 1)) return false;
  entry = {&watcher, entry.generation + 1};
  return true;
}

void Loop::Context::change(int descriptor, std::uint32_t events) {
  control(epoll_.get(), EPOLL_CTL_MOD, descriptor, events, watched_[descriptor].generation);
}

void Loop::Context::unwatch(int descriptor) {
  control(epoll_.get(), EPOLL_CTL_DEL, descriptor, 0, 0);
  forget(descriptor);
}

Loop::Context::Alarm Loop::Context::add_alarm(SteadyClock::duration delay, Task task) {
  constexpr SteadyClock::duration century = std::chrono::years(100);
  const Alarm alarm{SteadyClock::now() + std::clamp(delay, {}, century), ++alarm_count_};
  alarms_.emplace(alarm, std::move(task));
  arm_clock();
  return alarm;
}

void Loop::Context::remove_alarm(const Alarm& alarm) {
  const auto removed = alarms_.extract(alarm);  // The task may own timers, so it goes after the map is whole.
}

void Loop::Context::arm_clock() {
  if (alarms_.empty() || alarms_.begin()->first.first >= armed_for_) return;
  armed_for_ = alarms_.begin()->first.first;
  const auto whole = std::chrono::floor<std::chrono::seconds>(armed_for_.time_since_epoch());
  const itimerspec setting{.it_value = {whole.count(), (armed_for_.time_since_epoch() - whole).count()}};
  timerfd_settime(clock_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
}

void Loop::Context::ring_alarms() {
  const Alarm last{SteadyClock::now(), alarm_count_};
  while (!stopping_ && !alarms_.empty() && alarms_.begin()->first <= last) {
    alarms_.extract(alarms_.begin()).mapped()();
  }
  armed_for_ = SteadyClock::time_point::max();
  arm_clock();
}

void Loop::Context::take_foreign_tasks() {
  const std::scoped_lock lock(mutex_);
  std::ranges::move(foreign_tasks_, std::back_inserter(tasks_));
  foreign_tasks_.clear();
}

int Loop::Context::wait(std::span<epoll_event> events) {
  const auto ask = [&](int timeout) {
    return epoll_wait(epoll_.get(), events.data(), static_cast<int>(events.size()), timeout);
  };
  if (!tasks_.empty()) return ask(0);
  if (event_expected_by == SteadyClock::time_point{}) return ask(-1);
  const SteadyClock::time_point start = SteadyClock::now();
  if (start > event_expected_by || polls_to_skip_ > 0) {
    polls_to_skip_ -= polls_to_skip_ > 0 ? 1 : 0;
    event_expected_by = {};
    return ask(-1);
  }
  if (const int count = ask(0); count != 0) return count;
  constexpr std::chrono::microseconds longest_poll{50};
  while (SteadyClock::now() < start + longest_poll) {
    if (const int count = ask(0); count != 0) {
      skips_after_miss_ /= 2;
      return count;
    }
  }
  // The peer may be waiting for this very core.
  constexpr unsigned most_skips = 255;
  polls_to_skip_ = std::exchange(skips_after_miss_, std::min(2 * skips_after_miss_ + 1, most_skips));
  return ask(-1);
}

void Loop::Context::handle_events() {
  std::array<epoll_event, 256> events;
  const int count = wait(events);
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    if (stopping_) return;
    const auto descriptor = static_cast<int>(event.data.u64 & 0xffff'ffff);
    if (descriptor == bell_.get()) {
      take_foreign_tasks();
    } else if (descriptor == clock_.get()) {
      ring_alarms();
    } else if (const Watched entry = watched_[descriptor];
               entry.watcher && entry.generation == event.data.u64 >> 32) {
      entry.watcher->on_ready(event.events);
    }
  }
}

void Loop::Context::run() {
  struct Scope {
    const Context* outer;
    ~Scope() { running = outer; }
  } const scope{std::exchange(running, this)};
  // A stop or an exception may have cut the last run short, and edges are not reported twice.
  take_foreign_tasks();
  armed_for_ = SteadyClock::time_point::max();
  arm_clock();
  while (!stopping_) {
    handle_events();
    for (std::size_t due = tasks_.size(); due > 0 && !stopping_; --due) {
      const Task task = std::move(tasks_.front());
      tasks_.pop_front();
      task();
    }
  }
  stopping_ = false;
}

void Loop::Context::stop() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  if (running != this) eventfd_write(bell_.get(), 1);
}

void Loop::Context::post(Task task) {
  if (running == this) return tasks_.push_back(std::move(task));
  std::unique_lock lock(mutex_);
  foreign_tasks_.push_back(std::move(task));
  if (foreign_tasks_.size() > 1) return;
  lock.unlock();
  eventfd_write(bell_.get(), 1);
}

}  // namespace shoal::http
