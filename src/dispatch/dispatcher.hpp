#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "dispatch/pace.hpp"

namespace shoal::dispatch {

using RequestId = std::uint64_t;
/// A place where one request runs at a time. Slots are numbered from 0.
using SlotId = std::size_t;

struct Terms {
  int priority = 0;
  std::size_t bytes = 0;
  /// Neighbours in the queue that share a pace may go to a slot together, as a bundle.
  std::shared_ptr<Pace> pace;
};

/// Decides who goes next, with whom, and who is tried again. It does no I/O and reads no clock.
class Dispatcher {
 public:
  /// A request that has been there when this many slots went down may be what kills them.
  static constexpr int max_attempts = 3;
  static constexpr std::size_t max_bundle_bytes = 1 << 20;

  /// The caller numbers the requests. Among those of one priority, the lowest number goes first.
  void enqueue(RequestId request, Terms terms);
  /// True if the request was waiting, and is now gone. One that runs goes on, but is never retried.
  bool cancel(RequestId request);
  bool is_waiting(RequestId request) const;
  /// Removes every waiting request, in the order in which they would have run.
  std::vector<RequestId> take_waiting();
  std::size_t waiting() const { return waiting_.size(); }
  std::size_t waiting_bytes() const { return waiting_bytes_; }

  /// The slot is down at first. Its number may be that of a removed one.
  SlotId add_slot();
  /// It must be down.
  void remove_slot(SlotId slot) { removed_.push_back(slot); }
  /// Does nothing to a slot that is up already. It takes bundles of up to `largest_bundle` requests.
  void on_slot_up(SlotId slot, std::size_t largest_bundle = 1);
  /// The slot finishes what it has, and gets nothing more until it is up again.
  void drain(SlotId slot);
  /// The slot's requests return to their places in the queue, but for those that are out of attempts or
  /// cancelled: they are returned, and have failed. An attempt counts only if it was `delivered`.
  /// A request that has lost an attempt travels alone, so that it takes no others with it.
  std::vector<RequestId> on_slot_down(SlotId slot, bool delivered);
  std::size_t slots_up() const { return slots_up_; }

  /// Gives the head of the queue to an idle slot, if both exist.
  std::optional<SlotId> assign_next();
  std::span<const RequestId> running_on(SlotId slot) const { return slots_[slot].running; }
  /// The first `answered` of the slot's requests are over, with a result or a model's error. The others
  /// return to their places, unless they were cancelled: then they are returned.
  std::vector<RequestId> on_answer(SlotId slot, std::size_t answered, Clock::duration took);

 private:
  struct Entry {
    Terms terms;
    int attempts_left = max_attempts;
  };
  struct Slot {
    bool up = false;
    std::size_t largest_bundle = 1;
    std::size_t idle_index = 0;  // Its place in idle_, while it is up and has no request.
    std::vector<RequestId> running;
  };
  using Place = std::pair<std::int64_t, RequestId>;

  static Place place_of(RequestId request, const Entry& entry) {
    return {-std::int64_t{entry.terms.priority}, request};
  }
  void wait(RequestId request, const Entry& entry);
  const Entry& start_first(Slot& slot);
  void fill_bundle(Slot& slot, const Entry& first);
  std::vector<RequestId> put_back(std::span<const RequestId> requests, int attempts_lost);
  void make_idle(SlotId slot);

  std::unordered_map<RequestId, Entry> requests_;  // Waiting or running.
  std::map<Place, const Entry*> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::vector<Slot> slots_;
  std::size_t slots_up_ = 0;
  std::vector<SlotId> idle_;
  std::vector<SlotId> removed_;
};

}  // namespace shoal::dispatch
