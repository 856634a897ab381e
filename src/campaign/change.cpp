#include "campaign/change.hpp"

#include "campaign/result_tree.hpp"

namespace shoal::campaign {

Change::Change(Workspace& workspace)
    : View(workspace), lock_(workspace.write_mutex_), is_watched_(!workspace.watches_.empty()) {
  database_ = &workspace.writer_;
  original_catalog_ = catalog_ = workspace.catalog_;
  database().run("BEGIN IMMEDIATE");
}

Change::~Change() {
  if (lock_) database().roll_back();
}

void Change::commit() {
  for (const auto& [tally, change] : tallies_) {
    if (change == 0) continue;
    database().run("INSERT INTO tallies VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET count = count + ?3",
                   {tally.first, number(tally.second), change});
  }
  for (const auto& [simulator, change] : set_tallies_) {
    database().run("INSERT INTO set_tallies VALUES (?1, ?2) ON CONFLICT DO UPDATE SET count = count + ?2",
                   {simulator, change});
  }
  if (last_id_) database().run("UPDATE workspace SET last_id = ?", {*last_id_});
  workspace_.journal_.announce(touches_);
  if (edited_catalog_) {
    edited_catalog_->save(database());
    const std::scoped_lock lock(workspace_.read_mutex_);
    database().commit();
    workspace_.catalog_ = edited_catalog_;
  } else {
    database().commit();
  }
  workspace_.journal_.confirm();
  workspace_.watches_.apply(moves_);
  lock_.unlock();
  for (const auto& [host, jobs] : withdrawn_) workspace_.crew_.withdraw(host, jobs);
  if (adds_demand_) workspace_.crew_.wake();
}

Id& Change::last_id() {
  if (!last_id_) {
    auto& row = database().query("SELECT last_id FROM workspace");
    last_id_ = row.step() ? Id::stored(row.text(0)) : Id();
  }
  return *last_id_;
}

Id Change::new_id() {
  return last_id() = Id::after(last_id());
}

void Change::pass_id(const Id& foreign) {
  if (foreign > last_id()) last_id() = Id::random_at(foreign.seconds() + 1);
}

void Change::enrol(Record& record) {
  record.key = *database().integer("UPDATE workspace SET last_key = last_key + 1 RETURNING last_key");
  record.id = new_id();
  record.created_at = record.updated_at = time_;
}

Catalog& Change::edit_catalog() {
  if (!edited_catalog_) catalog_ = edited_catalog_ = std::make_shared<Catalog>(*catalog_);
  return *edited_catalog_;
}

Id Change::add_set(const Executable& simulator, std::string_view parameters) {
  return add_set(simulator, parameters, new_id(), time_);
}

Id Change::add_set(const Executable& simulator, std::string_view parameters, const Id& set,
                   double created_at) {
  database().run("INSERT OR IGNORE INTO sets VALUES (?, ?, ?, ?)",
                 {simulator.key, set, store::Blob{parameters}, created_at});
  if (database().changed_rows() == 0) return {};
  ++set_tallies_[simulator.key];
  touch({simulator.key, set});
  return set;
}

void Change::add_job(const JobRef& job, const JobContent& content) {
  database().run(
      "INSERT INTO jobs (executable, set_id, id, status, order_key, run_id, seed, parameters, earlier, "
      "request_key, replaces, created_at) VALUES (?, ?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?)",
      {job.executable, job.set, job.id, job.order, job.run ? store::Value(job.run) : store::Value(),
       content.seed, content.parameters ? store::Value(store::Blob{*content.parameters}) : store::Value(),
       content.earlier, content.request_key, content.replaces, time_});
  count(job, 1);
}

void Change::count_move(JobRef& job, Status to) {
  count(job, -1);
  job.status = to;
  count(job, 1);
}

void Change::reorder(JobRef& job, Key order) {
  if (job.order == order) return;
  count(job, -1);
  job.order = order;
  count(job, 1);
  database().run("UPDATE jobs SET order_key = ? WHERE id = ?", {order, job.id});
}

void Change::cancel(JobRef job) {
  withdraw(job, Files::keep);
  count_move(job, Status::cancelled);
  database().run("UPDATE jobs SET status = ?, included_at = ? WHERE id = ?",
                 {number(job.status), time_, job.id});
}

void Change::remove(const JobRef& job, Files files) {
  if (files == Files::erase) {
    for (const JobRef& analysis :
         refs_in(database().query("SELECT " SHOAL_WHOLE_JOB " FROM jobs WHERE run_id = ?", {job.id}))) {
      remove_row(analysis, files);
    }
    JobRef attempt = job;
    for (const Id& earlier : JobRow::find(database(), job.id).value().earlier_attempts()) {
      attempt.id = earlier;
      discard(directory_of(attempt));
    }
    if (job.status != Status::created) discard(directory_of(job));
  }
  remove_row(job, files);
}

void Change::set_aside(const JobRef& job) {
  for (const JobRef& analysis :
       refs_in(database().query("SELECT " SHOAL_WHOLE_JOB " FROM jobs WHERE run_id = ?", {job.id}))) {
    remove_row(analysis, Files::erase);  // This concerns only what a host still holds.
  }
  remove_row(job, Files::keep);
}

void Change::discard_replaced(const JobRef& job) {
  const JobRow row = JobRow::find(database(), job.id).value();
  const std::int64_t count = row.integer(JobRow::replaces);
  JobRef attempt = job;
  for (const std::vector<Id> earlier = row.earlier_attempts();
       const Id& id : std::span(earlier).first(count)) {
    attempt.id = id;
    discard(directory_of(attempt));
    database().run("UPDATE outings SET withdrawn = 2 WHERE job = ?", {id});
  }
  database().run("UPDATE jobs SET earlier = nullif(substr(earlier, ?), ''), replaces = 0 WHERE id = ?",
                 {count * static_cast<std::int64_t>(Id::digits) + 1, job.id});
}

void Change::remove_set(const Executable& simulator, const Id& set) {
  std::vector<const Executable*> executables = catalog().analyzers_of(simulator);
  executables.push_back(&simulator);
  for (const Executable* executable : executables) {
    auto& rows = database().query("SELECT " SHOAL_WHOLE_JOB " FROM jobs WHERE executable = ? AND set_id = ?",
                                  {executable->key, set});
    for (const JobRef& job : refs_in(rows)) remove_row(job, Files::erase);
  }
  database().run("DELETE FROM sets WHERE simulator = ? AND id = ?", {simulator.key, set});
  --set_tallies_[simulator.key];
  touch({simulator.key, set});
  discard(set_directory(simulator, set));
}

void Change::clear(const Executable& executable) {
  const Files files = Files::erase;
  auto& rows =
      database().query("SELECT " SHOAL_WHOLE_JOB " FROM jobs WHERE executable = ?", {executable.key});
  for (const JobRef& job : refs_in(rows))
    executable.is_analyzer() ? remove(job, files) : remove_row(job, files);
  for (const char* sql :
       {"DELETE FROM sets WHERE simulator = ?", "DELETE FROM set_tallies WHERE simulator = ?",
        "DELETE FROM result_columns WHERE executable = ?", "DELETE FROM durations WHERE executable = ?",
        "DELETE FROM filters WHERE simulator = ?", "DELETE FROM sightings WHERE simulator = ?",
        "DELETE FROM vouches WHERE simulator = ?"}) {
    database().run(sql, {executable.key});
  }
  if (!executable.is_analyzer()) discard(executable.folder);
}

void Change::discard(const std::string& directory) {
  database().run("INSERT OR IGNORE INTO trash VALUES (?)", {directory});
}

std::string Change::directory_of(const JobRef& job) const {
  return job_directory(catalog().simulator_of(catalog().executable(job.executable)), job.set, job.run,
                       job.id);
}

void Change::count(const JobRef& job, std::int64_t change) {
  tallies_[{job.order, job.status}] += change;
  adds_demand_ |= job.status == Status::created && change > 0;
  touch({job.executable, job.set, job.id});
  if (!is_watched_) return;
  moves_.push_back(
      {job.executable, catalog().executable(job.executable).is_analyzer(), job.set, job.status, change});
}

void Change::touch(const Touch& touched) {
  // One more than the journal holds is enough to tell its readers to begin again.
  if (touches_.size() <= Journal::capacity && (touches_.empty() || touches_.back() != touched))
    touches_.push_back(touched);
}

void Change::withdraw(const JobRef& job, Files files) {
  if (job.status == Status::created) return;
  const auto host =
      database().integer("SELECT host FROM outings JOIN batches ON id = batch WHERE job = ?", {job.id});
  if (!host) return;
  database().run("UPDATE outings SET withdrawn = ? WHERE job = ?", {files == Files::erase ? 2 : 1, job.id});
  withdrawn_[*host].push_back(job.id.text());
}

void Change::remove_row(const JobRef& job, Files files) {
  withdraw(job, files);
  count(job, -1);
  database().run("DELETE FROM jobs WHERE executable = ? AND set_id = ? AND id = ?",
                 {job.executable, job.set, job.id});
}

std::vector<JobRef> Change::refs_in(store::Statement& rows) {
  std::vector<JobRef> refs;
  while (rows.step()) refs.push_back(JobRow(rows).ref());
  return refs;
}

}  // namespace shoal::campaign
