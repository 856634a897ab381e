#pragma once

#include "core/evaluator.hpp"

namespace shoal::dispatch {

/// For one server: how long to pause before trying it again, and when to stop counting on it.
class Recovery {
 public:
  static constexpr std::chrono::milliseconds first_pause{50};
  static constexpr std::chrono::seconds longest_pause{5};
  static constexpr std::chrono::seconds first_refused_pause{5};
  static constexpr std::chrono::minutes longest_refused_pause{2};
  static constexpr std::chrono::seconds patience{10};
  static constexpr int failures_to_give_up = 3;

  /// The server died, or did not start. Returns the pause before the next try.
  Clock::duration on_failure(TimePoint now);
  /// A scheduler refused its job. Schedulers are shared, so these pauses are longer.
  Clock::duration on_refusal(TimePoint now);
  void on_up();
  /// Only finished work shortens the pause again, so a server that starts and then dies cannot spin.
  void on_work_done() { pause_ = first_pause; }

  /// Whether it has failed so often and for so long that no request should wait for it.
  /// It is still tried, and counts again once it is up.
  bool given_up() const { return given_up_; }

 private:
  Clock::duration pause_ = first_pause;
  Clock::duration refused_pause_ = first_refused_pause;
  int failures_ = 0;  // Since it was last up.
  TimePoint down_since_;
  bool given_up_ = false;
};

}  // namespace shoal::dispatch
