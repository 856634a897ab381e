#pragma once

#include <condition_variable>
#include <mutex>
#include <unordered_set>

#include "campaign/records.hpp"
#include "campaign/schema.hpp"
#include "core/evaluator.hpp"

namespace shoal::campaign {

/// A change in the number of a set's jobs that are in one state.
struct Move {
  Key executable;
  bool is_analysis;
  Id set;
  Status status;
  std::int64_t change;
};

/// The counts of some jobs, for a client that waits for them.
struct Watch {
  std::optional<std::vector<Key>> executables;  ///< If empty, all.
  std::optional<std::unordered_set<Id, Id::Hash>> sets;
  Counts runs;
  Counts analyses;
};

/// Keeps the counts of watches up to date, so that waiting costs no queries. Thread-safe.
class Watches {
 public:
  static constexpr std::chrono::minutes lifetime{1};  ///< Since it was last asked about.
  static constexpr std::size_t most = 1000;

  /// Call it within a Change, so that no move slips between the counting and this.
  void add(const Id& id, Watch watch);
  bool empty();
  void apply(std::span<const Move> moves);
  /// Its runs and its analyses, once none is pending or the time is up. Throws NotFound.
  std::pair<Counts, Counts> await(const Id& id, Clock::duration patience);

 private:
  struct Entry {
    Watch watch;
    TimePoint expires;
  };

  void expire();

  std::mutex mutex_;
  std::condition_variable settled_;
  std::map<Id, std::shared_ptr<Entry>> entries_;
};

}  // namespace shoal::campaign
