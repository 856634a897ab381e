#include "campaign/import.hpp"

#include <algorithm>

#include "campaign/change.hpp"
#include "campaign/inputs.hpp"
#include "campaign/selection.hpp"

namespace shoal::campaign {
namespace {

/// Cells go by the places of the parameters.
void expect_unchanged(const View& view, const Executable& seen) {
  const Parameters& now = view.catalog().executable(seen.key).parameters;
  const auto place = [](const Parameter& parameter) { return std::tie(parameter.key, parameter.type); };
  if (!std::ranges::equal(now, seen.parameters, {}, place, place))
    throw Error("the parameters of {} were edited during the import; repeat it", seen.name);
}

class JobWriter {
 public:
  explicit JobWriter(Change& change) : change_(change), results_(change.database()) {}

  void write(const ImportedJob& job) {
    const auto [order, launch] = keys_for(job);
    JobRef ref = job.ref;
    if (const auto row = JobRow::find(database(), ref.id)) {
      ref = row->ref();
      if (ref.status != Status::cancelled) return;
      change_.reorder(ref, order);
    } else {
      expect_parents(job);
      ref.order = order;
      ref.status = Status::created;
      change_.pass_id(ref.id);
      change_.add_job(ref, {.seed = job.seed, .parameters = job.parameters});
    }
    change_.count_move(ref, job.ref.status);
    const std::string cells = job.result ? results_.cells_for(ref.executable, *job.result) : "";
    database().run(
        "UPDATE jobs SET status = ?, result = ?, version = ?, basis = ?, launch = ?, scheduler_job = ?, "
        "hostname = ?, exit_code = ?, error = ?, real_time = ?, cpu_time = ?, created_at = ?, "
        "submitted_at = ?, started_at = ?, finished_at = ?, included_at = ? "
        "WHERE executable = ? AND set_id = ? AND id = ?",
        {number(ref.status), job.result ? store::Value(store::Blob{cells}) : store::Value(), job.version,
         job.basis, launch, job.scheduler_job, job.hostname, job.exit_code, job.error, job.real_time,
         job.cpu_time, job.created_at, job.submitted_at, job.started_at, job.finished_at, job.included_at,
         ref.executable, ref.set, ref.id});
    if (job.parameters && !ref.run) supersede(ref, *job.parameters);
  }

 private:
  store::Database& database() { return change_.database(); }

  std::pair<Key, Key> keys_for(const ImportedJob& job) {
    const auto [known, is_new] = keys_.try_emplace(job.provenance.get());
    if (is_new) {
      expect_unchanged(change_, *job.executable);
      known->second = {job.provenance->order.save(database(), *job.executable),
                       job.provenance->launch.save(database())};
    }
    return known->second;
  }

  /// Somebody may have removed them since they were imported.
  void expect_parents(const ImportedJob& job) {
    if (job.ref.run) job_row(change_, job.ref.run);
    if (std::exchange(last_set_, job.ref.set) != job.ref.set)
      set_parameters(change_, change_.catalog().simulator_of(*job.executable), job.ref.set);
  }

  /// Of equal analyses of a set, the newest that has finished replaces those before it.
  void supersede(const JobRef& analysis, std::string_view parameters) {
    std::vector<JobRef> replaced;
    auto& row = database().query(
        "SELECT " SHOAL_WHOLE_JOB
        " FROM jobs WHERE executable = ?1 AND set_id = ?2 AND parameters = ?3 AND NOT superseded AND id < "
        "(SELECT max(id) FROM jobs WHERE executable = ?1 AND set_id = ?2 AND parameters = ?3 AND status = "
        "?4)",
        {analysis.executable, analysis.set, store::Blob{parameters}, number(Status::finished)});
    while (row.step()) replaced.push_back(JobRow(row).ref());
    for (JobRef& old : replaced) {
      database().run("UPDATE jobs SET superseded = 1 WHERE id = ?", {old.id});
      change_.count_move(old, old.status);  // So that those who follow changes see it.
    }
  }

  Change& change_;
  ResultWriter results_;
  std::unordered_map<const Provenance*, std::pair<Key, Key>> keys_;
  Id last_set_;
};

}  // namespace

std::vector<StoredSet> import_sets(Workspace& workspace, std::span<const ImportedSet> sets) {
  Change change(workspace);
  std::vector<StoredSet> stored;
  const Executable* checked = nullptr;
  for (const ImportedSet& set : sets) {
    if (std::exchange(checked, set.simulator) != set.simulator) expect_unchanged(change, *set.simulator);
    if (change.add_set(*set.simulator, set.parameters, set.id, set.created_at)) {
      change.pass_id(set.id);
      stored.push_back({set.id, true});
      continue;
    }
    const bool has_id =
        change.database()
            .integer("SELECT 1 FROM sets WHERE simulator = ? AND id = ?", {set.simulator->key, set.id})
            .has_value();
    auto& equal = change.database().query("SELECT id FROM sets WHERE simulator = ? AND parameters = ?",
                                          {set.simulator->key, store::Blob{set.parameters}});
    stored.push_back({!has_id && equal.step() ? Id::stored(equal.text(0)) : set.id});
  }
  change.commit();
  return stored;
}

void import_jobs(Workspace& workspace, std::span<const ImportedJob> jobs) {
  Change change(workspace);
  JobWriter writer(change);
  for (const ImportedJob& job : jobs) writer.write(job);
  change.commit();
}

std::unordered_set<Id, Id::Hash> retried_jobs(const View& view) {
  std::unordered_set<Id, Id::Hash> ids;
  for (auto& row = view.database().query("SELECT " SHOAL_WHOLE_JOB " FROM jobs WHERE earlier IS NOT NULL");
       row.step();) {
    for (const Id& id : JobRow(row).earlier_attempts()) ids.insert(id);
  }
  return ids;
}

}  // namespace shoal::campaign
