#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "core/evaluator.hpp"

namespace shoal::dispatch {

using RequestId = std::uint64_t;
/// A place where one request runs at a time. Slots are numbered from 0.
using SlotId = std::size_t;

struct Assignment {
  RequestId request;
  SlotId slot;
  TimePoint arrived;
  TimePoint started;
};

/// Decides who goes next, and who is tried again. It does no I/O and reads no clock.
class Dispatcher {
 public:
  /// A request that has been there when this many slots went down may be what kills them.
  static constexpr int max_attempts = 3;

  /// The caller numbers the requests. Among those of one priority, the lowest number goes first.
  void enqueue(RequestId request, int priority, TimePoint now);
  /// True if the request was waiting, and is now gone. One that runs goes on, but is never retried.
  bool cancel(RequestId request);
  bool is_waiting(RequestId request) const;
  /// Removes every waiting request, in the order in which they would have run.
  std::vector<RequestId> take_waiting();

  /// The slot is down at first.
  SlotId add_slot();
  /// Does nothing to a slot that is up already.
  void on_slot_up(SlotId slot);
  /// The slot's request, if it has one, returns to its place in the queue, unless it is out of attempts
  /// or cancelled: then it is returned, and has failed. An attempt counts only if it was `delivered`.
  std::optional<Assignment> on_slot_down(SlotId slot, bool delivered);

  /// Pairs the first waiting request with an idle slot, if both exist.
  std::optional<Assignment> assign_next(TimePoint now);
  /// The slot's request is over, with a result or a model's error, and the slot is idle.
  Assignment on_answer(SlotId slot);

 private:
  struct Entry {
    int priority;
    TimePoint arrived;
    int attempts_left = max_attempts;
  };
  struct Slot {
    bool up = false;
    std::optional<Assignment> running;
  };
  using Place = std::pair<std::int64_t, RequestId>;

  static Place place_of(RequestId request, const Entry& entry) {
    return {-std::int64_t{entry.priority}, request};
  }

  std::unordered_map<RequestId, Entry> requests_;  // Waiting or running.
  std::set<Place> waiting_;
  std::vector<Slot> slots_;
  std::vector<SlotId> idle_;
};

}  // namespace shoal::dispatch
