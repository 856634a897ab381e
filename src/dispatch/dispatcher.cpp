#include "dispatch/dispatcher.hpp"

namespace shoal::dispatch {

void Dispatcher::enqueue(RequestId request, int priority, TimePoint now) {
  const Entry entry{.priority = priority, .arrived = now};
  requests_.emplace(request, entry);
  waiting_.insert(place_of(request, entry));
}

bool Dispatcher::cancel(RequestId request) {
  const auto found = requests_.find(request);
  if (found == requests_.end()) return false;
  if (waiting_.erase(place_of(request, found->second)) == 0) {
    found->second.attempts_left = 0;
    return false;
  }
  requests_.erase(found);
  return true;
}

bool Dispatcher::is_waiting(RequestId request) const {
  const auto found = requests_.find(request);
  return found != requests_.end() && waiting_.contains(place_of(request, found->second));
}

std::vector<RequestId> Dispatcher::take_waiting() {
  std::vector<RequestId> taken;
  for (const auto& [rank, request] : std::exchange(waiting_, {})) {
    requests_.erase(request);
    taken.push_back(request);
  }
  return taken;
}

SlotId Dispatcher::add_slot() {
  slots_.emplace_back();
  return slots_.size() - 1;
}

void Dispatcher::on_slot_up(SlotId slot) {
  if (!std::exchange(slots_.at(slot).up, true)) idle_.push_back(slot);
}

std::optional<Assignment> Dispatcher::on_slot_down(SlotId slot, bool delivered) {
  const auto running = std::exchange(slots_.at(slot), {}).running;
  if (!running) {
    std::erase(idle_, slot);
    return std::nullopt;
  }
  Entry& entry = requests_.at(running->request);
  if (delivered) --entry.attempts_left;
  if (entry.attempts_left > 0) {
    waiting_.insert(place_of(running->request, entry));
    return std::nullopt;
  }
  requests_.erase(running->request);
  return running;
}

std::optional<Assignment> Dispatcher::assign_next(TimePoint now) {
  if (waiting_.empty() || idle_.empty()) return std::nullopt;
  const RequestId request = waiting_.extract(waiting_.begin()).value().second;
  const SlotId slot = idle_.back();  // The one used last is the likeliest to have an open connection.
  idle_.pop_back();
  return slots_[slot].running = Assignment{request, slot, requests_.at(request).arrived, now};
}

Assignment Dispatcher::on_answer(SlotId slot) {
  const Assignment done = std::exchange(slots_.at(slot).running, std::nullopt).value();
  requests_.erase(done.request);
  idle_.push_back(slot);
  return done;
}

}  // namespace shoal::dispatch
