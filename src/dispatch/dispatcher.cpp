#include "dispatch/dispatcher.hpp"

#include <algorithm>

namespace shoal::dispatch {

void Dispatcher::enqueue(RequestId request, Terms terms) {
  wait(request, requests_.emplace(request, Entry{std::move(terms)}).first->second);
}

void Dispatcher::wait(RequestId request, const Entry& entry) {
  waiting_.emplace_hint(waiting_.end(), place_of(request, entry), &entry);
  waiting_bytes_ += entry.terms.bytes;
}

bool Dispatcher::cancel(RequestId request) {
  const auto found = requests_.find(request);
  if (found == requests_.end()) return false;
  if (waiting_.erase(place_of(request, found->second)) == 0) {
    found->second.attempts_left = 0;
    return false;
  }
  waiting_bytes_ -= found->second.terms.bytes;
  requests_.erase(found);
  return true;
}

bool Dispatcher::is_waiting(RequestId request) const {
  const auto found = requests_.find(request);
  return found != requests_.end() && waiting_.contains(place_of(request, found->second));
}

std::vector<RequestId> Dispatcher::take_waiting() {
  std::vector<RequestId> taken;
  for (const auto& [place, entry] : std::exchange(waiting_, {})) {
    requests_.erase(place.second);
    taken.push_back(place.second);
  }
  waiting_bytes_ = 0;
  return taken;
}

SlotId Dispatcher::add_slot() {
  if (removed_.empty()) {
    slots_.emplace_back();
    return slots_.size() - 1;
  }
  const SlotId slot = removed_.back();
  removed_.pop_back();
  return slot;
}

void Dispatcher::on_slot_up(SlotId slot, std::size_t largest_bundle) {
  if (std::exchange(slots_.at(slot).up, true)) return;
  ++slots_up_;
  slots_[slot].largest_bundle = largest_bundle;
  if (slots_[slot].running.empty()) make_idle(slot);
}

void Dispatcher::make_idle(SlotId slot) {
  slots_[slot].idle_index = idle_.size();
  idle_.push_back(slot);
}

void Dispatcher::drain(SlotId slot) {
  if (!std::exchange(slots_.at(slot).up, false)) return;
  --slots_up_;
  if (!slots_[slot].running.empty()) return;
  const std::size_t gap = slots_[slot].idle_index;
  idle_[gap] = idle_.back();
  slots_[idle_[gap]].idle_index = gap;
  idle_.pop_back();
}

std::vector<RequestId> Dispatcher::on_slot_down(SlotId slot, bool delivered) {
  drain(slot);
  return put_back(std::exchange(slots_[slot].running, {}), delivered ? 1 : 0);
}

std::vector<RequestId> Dispatcher::put_back(std::span<const RequestId> requests, int attempts_lost) {
  std::vector<RequestId> ended;
  for (const RequestId request : requests) {
    Entry& entry = requests_.at(request);
    entry.attempts_left -= attempts_lost;
    if (attempts_lost > 0) entry.terms.pace.reset();
    if (entry.attempts_left > 0) {
      wait(request, entry);
    } else {
      requests_.erase(request);
      ended.push_back(request);
    }
  }
  return ended;
}

std::optional<SlotId> Dispatcher::assign_next() {
  if (waiting_.empty() || idle_.empty()) return std::nullopt;
  // The one used last is the likeliest to have an open connection, and the others can be released.
  const SlotId slot = idle_.back();
  idle_.pop_back();
  const Entry& first = start_first(slots_[slot]);
  if (first.terms.pace) fill_bundle(slots_[slot], first);
  return slot;
}

const Dispatcher::Entry& Dispatcher::start_first(Slot& slot) {
  const auto [place, entry] = *waiting_.begin();
  waiting_.erase(waiting_.begin());
  waiting_bytes_ -= entry->terms.bytes;
  slot.running.push_back(place.second);
  return *entry;
}

void Dispatcher::fill_bundle(Slot& slot, const Entry& first) {
  const std::size_t fair_share = 1 + waiting_.size() / slots_up_;
  const std::size_t size = std::min({first.terms.pace->bundle(), slot.largest_bundle, fair_share});
  for (std::size_t bytes = first.terms.bytes; slot.running.size() < size; start_first(slot)) {
    const Terms& next = waiting_.begin()->second->terms;
    bytes += next.bytes;
    if (next.pace != first.terms.pace || bytes > max_bundle_bytes) return;
  }
}

std::vector<RequestId> Dispatcher::on_answer(SlotId slot, std::size_t answered, Clock::duration took) {
  const std::span running = running_on(slot);
  if (slots_[slot].largest_bundle > 1) {
    if (const auto& pace = requests_.at(running.front()).terms.pace) pace->on_done(answered, took);
  }
  for (const RequestId request : running.first(answered)) requests_.erase(request);
  std::vector<RequestId> cancelled = put_back(running.subspan(answered), 0);
  slots_[slot].running.clear();
  if (slots_[slot].up) make_idle(slot);
  return cancelled;
}

}  // namespace shoal::dispatch
