#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>

namespace shoal::hosts {

/// Nothing past a century, which is a scheduler's way to say "no limit", and would overflow a clock.
inline std::optional<std::chrono::seconds> believable(double seconds) {
  constexpr std::chrono::seconds century = std::chrono::years(100);
  if (!(std::abs(seconds) <= static_cast<double>(century.count()))) return std::nullopt;
  return std::chrono::seconds(static_cast<std::int64_t>(seconds));
}

}  // namespace shoal::hosts
