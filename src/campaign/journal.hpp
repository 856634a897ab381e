#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "campaign/records.hpp"

namespace shoal::campaign {

/// A job, or without one a set, that a change has made, altered or removed.
struct Touch {
  Key executable = 0;
  Id set;
  Id job;

  bool operator==(const Touch&) const = default;
};

/// What the latest changes have touched, so that copies in memory can catch up. Thread-safe.
class Journal {
 public:
  static constexpr std::size_t capacity = 200'000;

  /// How many changes have been committed.
  std::uint64_t revision() const { return revision_; }
  /// Call it before the commit, so that no snapshot shows what the journal lacks.
  void announce(const std::vector<Touch>& touches);
  void confirm();
  /// Returns when there is a later revision than this one, or at the deadline.
  void await(std::uint64_t revision, std::chrono::steady_clock::time_point deadline) const;
  /// All that was announced after that revision, unless some of it has been forgotten.
  std::optional<std::vector<Touch>> since(std::uint64_t revision) const;

 private:
  std::atomic<std::uint64_t> revision_ = 0;
  mutable std::mutex mutex_;
  mutable std::condition_variable confirmed_;
  std::deque<std::pair<std::uint64_t, Touch>> entries_;
  std::uint64_t last_forgotten_ = 0;
};

}  // namespace shoal::campaign
