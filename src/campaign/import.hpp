#pragma once

#include <unordered_set>

#include "campaign/job_row.hpp"
#include "campaign/operations.hpp"
#include "campaign/order.hpp"
#include "campaign/results.hpp"
#include "campaign/workspace.hpp"

// Takes in records that were made elsewhere, with their ids and times. No host is asked or given anything,
// and no automatic analysis follows. Each call is one change.
namespace shoal::campaign {

/// Throws InputError, as `add_definition` does.
void import_definition(Workspace& workspace, Definition kind, const Json& definition, const Record& origin);

struct ImportedSet {
  const Executable* simulator;
  Id id;
  std::string parameters;  ///< Cells.
  double created_at = 0;
};

struct StoredSet {
  Id id;  ///< Another than the imported one, if a set with these values was there.
  bool is_new = false;
};

std::vector<StoredSet> import_sets(Workspace& workspace, std::span<const ImportedSet> sets);

/// Many jobs share one.
struct Provenance {
  Order order;
  Launch launch;
};

struct ImportedJob {
  const Executable* executable;
  JobRef ref;  ///< Without an order. It is not pending.
  std::shared_ptr<const Provenance> provenance;
  std::optional<std::int64_t> seed;
  std::optional<std::string> parameters;  ///< An analysis's cells.
  std::optional<std::int64_t> basis;
  std::optional<std::vector<Leaf>> result;
  std::optional<std::string> version, scheduler_job, hostname, error;
  std::optional<std::int64_t> exit_code;
  std::optional<double> real_time, cpu_time;
  double created_at = 0;
  std::optional<double> submitted_at, started_at, finished_at, included_at;
};

/// A job that is there already stays as it is, unless it is cancelled.
void import_jobs(Workspace& workspace, std::span<const ImportedJob> jobs);

/// The jobs that a retry has replaced.
std::unordered_set<Id, Id::Hash> retried_jobs(const View& view);

}  // namespace shoal::campaign
