#pragma once

#include <algorithm>
#include <chrono>

namespace shoal::api {

/// Spaces messages out: the gap doubles while there is always more to say, and is short again after a lull.
class Pace {
 public:
  using Time = std::chrono::steady_clock::time_point;
  static constexpr std::chrono::seconds shortest{1};
  static constexpr std::chrono::seconds longest{600};

  /// Whether a message may go now. If so, it counts as sent.
  bool take(Time now) {
    if (now < next_) return false;
    gap_ = now - next_ > 2 * gap_ ? shortest : std::clamp(2 * gap_, shortest, longest);
    next_ = now + gap_;
    return true;
  }

 private:
  Time next_;
  std::chrono::seconds gap_{0};
};

}  // namespace shoal::api
