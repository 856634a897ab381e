#include "sites/usage_meter.hpp"

namespace shoal::sites {

void UsageMeter::measure_in(std::chrono::seconds delay) {
  timer_.after(delay, [this] {
    if (watched_.empty()) return deliver({});
    errand_.start([this] { return [this, sessions = usage_by_session()] { deliver(sessions); }; });
  });
}

void UsageMeter::deliver(const std::map<pid_t, SessionUsage>& sessions) {
  measure_in(std::chrono::seconds(3));
  const std::weak_ptr alive = alive_;  // A callback may destroy the last launcher, and so this meter.
  for (const auto& [session, usage] : sessions) {
    if (alive.expired()) return;
    const auto found = watched_.find(session);
    if (found == watched_.end()) continue;
    auto& [callback, cpu_seconds] = found->second;
    cpu_seconds = std::max(cpu_seconds, usage.cpu_seconds);
    const Callback copy = callback;
    copy(cpu_seconds, usage.resident_bytes);
  }
}

}  // namespace shoal::sites
