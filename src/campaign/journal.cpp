#include "campaign/journal.hpp"

#include <algorithm>

namespace shoal::campaign {

void Journal::announce(const std::vector<Touch>& touches) {
  const std::scoped_lock lock(mutex_);
  for (const Touch& touch : touches) entries_.emplace_back(revision_ + 1, touch);
  for (; entries_.size() > capacity; entries_.pop_front()) last_forgotten_ = entries_.front().first;
}

void Journal::confirm() {
  const std::scoped_lock lock(mutex_);
  ++revision_;
  confirmed_.notify_all();
}

void Journal::await(std::uint64_t revision, std::chrono::steady_clock::time_point deadline) const {
  std::unique_lock lock(mutex_);
  confirmed_.wait_until(lock, deadline, [&] { return revision_ > revision; });
}

std::optional<std::vector<Touch>> Journal::since(std::uint64_t revision) const {
  const std::scoped_lock lock(mutex_);
  if (last_forgotten_ > revision) return std::nullopt;
  std::vector<Touch> touches;
  auto entry = std::ranges::partition_point(entries_, [&](const auto& one) { return one.first <= revision; });
  for (; entry != entries_.end(); ++entry) touches.push_back(entry->second);
  return touches;
}

}  // namespace shoal::campaign
