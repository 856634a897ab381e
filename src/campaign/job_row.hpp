#pragma once

#include "campaign/records.hpp"
#include "campaign/schema.hpp"
#include "store/database.hpp"

// The columns of JobRow::Column. A scan is faster the fewer it asks for.
#define SHOAL_BRIEF_JOB "set_id, id, status, seed, version, result"
#define SHOAL_WHOLE_JOB                                                                                    \
  SHOAL_BRIEF_JOB                                                                                          \
  ", executable, order_key, run_id, parameters, basis, superseded, earlier, losses, launch, scheduler_job" \
  ", hostname, exit_code, error, real_time, cpu_time, created_at, submitted_at, started_at, finished_at"   \
  ", included_at, replaces"

namespace shoal::campaign {

/// What is needed to change a job.
struct JobRef {
  Key executable = 0;
  Id set;
  Id id;
  Id run;  ///< Empty but for an analysis of a run.
  Key order = 0;
  Status status = Status::created;
};

/// The row of `jobs` at which a statement stands.
class JobRow {
 public:
  enum Column {
    set_id,
    id,
    state,
    seed,
    version,
    result,
    executable,
    order_key,
    run_id,
    parameters,
    basis,
    superseded,
    earlier,
    losses,
    launch,
    scheduler_job,
    hostname,
    exit_code,
    error,
    real_time,
    cpu_time,
    created_at,
    submitted_at,
    started_at,
    finished_at,
    included_at,
    replaces
  };

  /// The whole row of a job, valid until the next call on this database.
  static std::optional<JobRow> find(store::Database& database, std::string_view job) {
    auto& row = database.query("SELECT " SHOAL_WHOLE_JOB " FROM jobs WHERE id = ?", {job});
    return row.step() ? std::optional(JobRow(row)) : std::nullopt;
  }

  explicit JobRow(const store::Statement& row) : row_(&row) {}

  bool has(Column column) const { return !row_->is_null(column); }
  std::string_view text(Column column) const { return row_->text(column); }
  std::int64_t integer(Column column) const { return row_->integer(column); }
  double real(Column column) const { return row_->real(column); }
  Status status() const { return static_cast<Status>(integer(state)); }

  JobRef ref() const {
    return {integer(executable),      Id::stored(text(set_id)), Id::stored(text(id)),
            Id::stored(text(run_id)), integer(order_key),       status()};
  }

  std::vector<Id> earlier_attempts() const {
    std::vector<Id> ids;
    for (std::string_view rest = text(earlier); rest.size() >= Id::digits; rest.remove_prefix(Id::digits)) {
      ids.push_back(Id::stored(rest.substr(0, Id::digits)));
    }
    return ids;
  }

 private:
  const store::Statement* row_;
};

}  // namespace shoal::campaign
