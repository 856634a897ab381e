#include "dispatch/scaling.hpp"

#include <algorithm>

namespace shoal::dispatch {

using namespace std::chrono_literals;

Resize Scaler::decide(TimePoint now, std::size_t waiting, std::span<const Member> members) {
  if (waiting > 0) {
    last_waiting_ = now;
    if (!waiting_since_) waiting_since_ = now;
  } else {
    waiting_since_.reset();
  }
  if (members.size() < rule_.least) return {.add = rule_.least - members.size()};
  if (waiting > 0) return {.add = growth(now, waiting, members)};
  return {.release = surplus(now, members)};
}

/// A step at most doubles the pool, and each server that is on its way covers one waiting request.
std::size_t Scaler::growth(TimePoint now, std::size_t waiting, std::span<const Member> members) {
  if (members.size() >= rule_.most || (!members.empty() && now - *waiting_since_ < patience)) return 0;
  waiting_since_ = now;
  const std::size_t coming = members.size() - std::ranges::count_if(members, &Member::up);
  return std::min({waiting - std::min(waiting, coming), std::max<std::size_t>(members.size(), 1),
                   rule_.most - members.size()});
}

/// Servers that are not up go first, so that the minimum is kept with those that work.
std::vector<std::size_t> Scaler::surplus(TimePoint now, std::span<const Member> members) const {
  std::vector<std::size_t> released;
  for (const bool up : {false, true}) {
    for (std::size_t i = 0; i < members.size() && members.size() - released.size() > rule_.least; ++i) {
      const Member& member = members[i];
      const TimePoint needed = member.up ? member.idle_since : last_waiting_;
      if (member.up == up && !member.busy && now - needed >= rule_.idle_timeout) released.push_back(i);
    }
  }
  return released;
}

Handover plan_handover(TimePoint began, TimePoint end, Clock::duration longest_solve) {
  const Clock::duration life = std::max(end - began, Clock::duration::zero());
  const Clock::duration for_solve = std::min<Clock::duration>(longest_solve * 3 / 2 + 2s, life / 2);
  const Clock::duration for_queue = std::clamp<Clock::duration>(life / 10, 20s, 10min);
  return {.replace = end - std::min(for_solve + for_queue, life * 3 / 4), .drain = end - for_solve};
}

}  // namespace shoal::dispatch
