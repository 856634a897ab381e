#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/json.hpp"

namespace shoal::campaign {

/// The formats of a workspace's database, oldest first.
std::span<const char* const> migrations();

/// Stored as these numbers.
enum class Status { created = 0, submitted = 1, running = 2, finished = 3, failed = 4, cancelled = 5 };

constexpr std::array<std::string_view, 6> status_names{"created",  "submitted", "running",
                                                       "finished", "failed",    "cancelled"};
constexpr int number(Status status) {
  return static_cast<int>(status);
}
constexpr std::string_view name_of(Status status) {
  return status_names[number(status)];
}
constexpr bool is_pending(Status status) {
  return status < Status::finished;
}

/// How many jobs are in each state.
class Counts {
 public:
  std::int64_t& operator[](Status status) { return counts_[number(status)]; }
  std::int64_t operator[](Status status) const { return counts_[number(status)]; }
  Counts& operator+=(const Counts& other);
  std::int64_t pending() const { return counts_[0] + counts_[1] + counts_[2]; }
  std::int64_t total() const;
  Json::Object to_json() const;

 private:
  std::array<std::int64_t, status_names.size()> counts_{};
};

}  // namespace shoal::campaign
