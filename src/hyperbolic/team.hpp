#pragma once

#include <atomic>
#include <chrono>
#include <ctime>

namespace shoal::hyperbolic {

/// Decides when threads are not worth having. They spin while they wait for each other, so on cores that
/// other programs use too, each wait can last a slice of the scheduler, which is many time steps.
class TeamRecord {
 public:
  using Clock = std::chrono::steady_clock;

  bool favours_team(Clock::time_point now) const { return now >= alone_until_; }

  /// Notes a stage that the team ended now, and the CPU time of its useful work.
  void note(Clock::time_point now, Clock::duration took, Clock::duration work) {
    took_ += took;
    work_ += work;
    if (took_ < trial) return;
    if (took_ > work_) alone_until_ = now + trials_alone * trial;  // One thread would have been quicker.
    took_ = work_ = {};
  }

 private:
  static constexpr std::chrono::milliseconds trial{40};
  static constexpr int trials_alone = 20;

  Clock::duration took_{}, work_{};
  Clock::time_point alone_until_;
};

/// The threads of one parallel stage: those wanted, or one while the calling thread's record speaks against
/// more.
class Team {
 public:
  explicit Team(int wanted) : size_(record().favours_team(start_) ? wanted : 1) {}
  Team(const Team&) = delete;
  ~Team() {
    if (size_ == 1) return;
    const auto now = TeamRecord::Clock::now();
    record().note(now, now - start_, std::chrono::nanoseconds(work_));
  }

  int size() const { return size_; }

  /// Each thread does its share through this, and waits for no other within.
  void work(const auto& share) {
    const long before = size_ == 1 ? 0 : cpu_nanoseconds();
    share();
    if (size_ > 1) work_ += cpu_nanoseconds() - before;
  }

 private:
  /// It outlasts a solve, since a server's may be shorter than a trial.
  static TeamRecord& record() {
    thread_local TeamRecord own;
    return own;
  }
  static long cpu_nanoseconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }

  const TeamRecord::Clock::time_point start_ = TeamRecord::Clock::now();
  const int size_;
  std::atomic<long> work_ = 0;
};

}  // namespace shoal::hyperbolic
