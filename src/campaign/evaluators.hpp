#pragma once

#include <mutex>
#include <unordered_map>

#include "campaign/order.hpp"
#include "campaign/witness.hpp"
#include "core/evaluator.hpp"
#include "jobs/edition.hpp"

namespace shoal::campaign {

class Workspace;

/// A client that uses a simulator as a model. The owner keeps it in memory only: after a restart the client
/// opens another and asks again, and the keys of its requests lead to the same runs.
struct EvaluatorState {
  struct Wanted {
    std::vector<std::int64_t> tags;  ///< Of the requests that this run will answer.
    bool is_own = false;             ///< It is no sweep's, and may be cancelled.
  };

  Key simulator = 0;
  jobs::Program program;
  Key order = 0;
  std::vector<std::pair<std::string, jobs::Edition>> editions;  ///< By host.
  bool has_seen_its_version = false;
  std::map<Key, Launch> launches;

  std::unordered_map<Id, Wanted, Id::Hash> wanted;
  std::unordered_map<std::int64_t, Id> runs;  ///< By tag.
  std::vector<Id> to_look_at;
  std::uint64_t revision = 0;  ///< Up to which changes have been looked at.
  TimePoint used_at = Clock::now();
};

class Evaluators {
 public:
  static constexpr std::chrono::minutes lifetime{1};  ///< Since its client last called.
  static constexpr std::size_t most = 1000;

  explicit Evaluators(Workspace& workspace) : witness(workspace) {}

  std::mutex mutex;  ///< Taken before a Change.
  std::map<Id, EvaluatorState> open;
  Witness witness;  ///< It needs no lock.
};

/// The finished runs that were made by a simulator as it no longer is.
Json outdated_runs(Workspace& workspace, const Json& request);
/// The runs that requests have made, but for those that were cancelled.
Json ordered_runs(Workspace& workspace, const Json& request);

}  // namespace shoal::campaign
