#pragma once

#include "jobs/depot.hpp"
#include "jobs/plan.hpp"

namespace shoal::jobs {

/// How batches come to run on a host: in lanes of its own, or in the allocations of its scheduler. It belongs
/// to the runner's thread. What would block, it returns as an Errand.
class Placement {
 public:
  struct Errand {
    std::function<void()> work;  ///< For another thread. It may throw, and must not touch the holdings.
    std::function<void()> then;  ///< For the runner's, also after a failure.
  };
  struct Plan {
    std::int64_t kind = 0;
    std::vector<std::size_t> sizes;                           ///< Of the batches to claim. May be empty.
    std::map<std::string, std::vector<std::string>> recalls;  ///< By batch, jobs to give back.
  };
  struct Launch {
    std::string settings;  ///< For lane.sh.
    Errand errand;         ///< For a batch that has been delivered.
  };

  virtual ~Placement() = default;

  /// The loads come most urgent first.
  virtual Plan plan(std::span<const Load> loads) = 0;
  virtual Launch launch(Holding& holding, const Demand& demand) = 0;
  /// Learns which batches and jobs can no longer be running, and clears up those that are unsure.
  virtual Errand survey() = 0;
  /// How long to wait between surveys, when the host has had work for so many seconds.
  virtual double survey_pause(double busy_seconds) const = 0;
  /// If a batch with no jobs left may go, a script that removes what else the host has of it.
  virtual std::optional<std::string> farewell(const Holding& holding) = 0;
  virtual void forget(const std::string& batch) = 0;
  /// Why work stands still although no call has failed.
  virtual std::string trouble() const { return ""; }
};

std::unique_ptr<Placement> make_lanes(Depot& depot, Holdings& holdings);
std::unique_ptr<Placement> make_packs(Depot& depot, Holdings& holdings, Ledger& ledger);

}  // namespace shoal::jobs
