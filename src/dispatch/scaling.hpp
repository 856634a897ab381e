#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/evaluator.hpp"

// When to ask for servers and when to give them back. Nothing here does I/O or reads a clock.
namespace shoal::dispatch {

struct ScalingRule {
  std::size_t least;
  std::size_t most;
  Clock::duration idle_timeout;
};

/// A server that the pool has asked for.
struct Member {
  bool up;  ///< Otherwise it is pending, starting or being restarted.
  bool busy;
  TimePoint idle_since;  ///< Its last answer, or when it came up.
};

struct Resize {
  std::size_t add = 0;
  std::vector<std::size_t> release;  ///< Indices of members.
};

/// Grows a pool while requests wait, and shrinks it while servers idle. Ask it several times a second.
class Scaler {
 public:
  /// Requests must wait this long before each step of growth, since a burst may pass by itself.
  static constexpr std::chrono::milliseconds patience{500};

  Scaler(ScalingRule rule, TimePoint now) : rule_(rule), last_waiting_(now) {}

  Resize decide(TimePoint now, std::size_t waiting, std::span<const Member> members);

 private:
  std::size_t growth(TimePoint now, std::size_t waiting, std::span<const Member> members);
  std::vector<std::size_t> surplus(TimePoint now, std::span<const Member> members) const;

  ScalingRule rule_;
  TimePoint last_waiting_;
  std::optional<TimePoint> waiting_since_;  // Without a break, and since the last step of growth.
};

/// For a server whose allocation ends.
struct Handover {
  TimePoint replace;  ///< Ask for its successor, and drain it as soon as that is up.
  TimePoint drain;    ///< Give it no more work in any case, because a solve might not finish.
};

/// However long solves take, the server gets work for the first half of its time.
Handover plan_handover(TimePoint began, TimePoint end, Clock::duration longest_solve);

}  // namespace shoal::dispatch
