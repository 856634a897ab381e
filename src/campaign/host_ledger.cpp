#include "campaign/host_ledger.hpp"

#include <algorithm>

#include "campaign/change.hpp"
#include "campaign/collection.hpp"
#include "campaign/evaluators.hpp"
#include "campaign/inputs.hpp"

namespace shoal::campaign {
namespace {

std::vector<JobRef> oldest_waiting(const View& view, const Waiting& waiting, std::size_t most) {
  std::vector<JobRef> jobs;
  auto& row = view.database().query(
      "SELECT set_id, id, run_id FROM jobs INDEXED BY jobs_waiting WHERE order_key = ? AND status = 0 "
      "ORDER BY id LIMIT ?",
      {waiting.key, std::min(most, waiting.count)});
  while (row.step()) {
    jobs.push_back({waiting.executable->key, Id::stored(row.text(0)), Id::stored(row.text(1)),
                    Id::stored(row.text(2)), waiting.key});
  }
  return jobs;
}

void send_out(Change& change, JobRef job, const std::string& batch, Key launch) {
  const Executable& executable = change.catalog().executable(job.executable);
  std::optional<std::int64_t> basis;
  if (executable.is_analyzer() && !job.run) {
    basis = basis_of(finished_runs(change, change.catalog().simulator_of(executable), job.set));
  }
  change.count_move(job, Status::submitted);
  change.database().run(
      "UPDATE jobs SET status = ?, launch = ?, basis = ?, submitted_at = ? WHERE executable = ? AND set_id = "
      "? AND id = ?",
      {number(job.status), launch, basis, change.time(), job.executable, job.set, job.id});
  change.database().run("INSERT INTO outings (job, batch, directory) VALUES (?, ?, ?)",
                        {job.id, batch, change.directory_of(job)});
}

}  // namespace

std::vector<Waiting> waiting_orders(const View& view) {
  std::vector<Waiting> orders;
  auto& row = view.database().query(
      "SELECT key, executable, count FROM tallies JOIN orders ON key = order_key WHERE status = 0 AND count "
      "> 0 "
      "ORDER BY (SELECT min(id) FROM jobs INDEXED BY jobs_waiting WHERE jobs.order_key = key AND jobs.status "
      "= 0)");
  while (row.step()) {
    Waiting waiting{row.integer(0), Order::load(view.database(), row.integer(0)),
                    &view.catalog().executable(row.integer(1)), static_cast<std::size_t>(row.integer(2))};
    waiting.hosts = waiting.order.hosts(view.catalog(), *waiting.executable);
    std::erase_if(waiting.hosts, [](const Host* host) { return !host->enabled || host->spec.max_jobs == 0; });
    orders.push_back(std::move(waiting));
  }
  return orders;
}

std::vector<jobs::Demand> HostLedger::demand() {
  const Snapshot view(workspace_);
  std::vector<jobs::Demand> demands;
  for (const Waiting& waiting : waiting_orders(view)) {
    const Host* host = own_among(waiting);
    if (!host) continue;
    jobs::Demand& demand = demands.emplace_back();
    demand.kind = waiting.key;
    demand.rank = 2 * waiting.order.priority + (waiting.executable->is_analyzer() ? 0 : 1);
    demand.hosts = waiting.hosts.size();
    demand.resources = waiting.order.resources_on(*host, *waiting.executable);
    demand.waiting = waiting.count;
    auto& row = view.database().query("SELECT seconds FROM durations WHERE executable = ?",
                                      {waiting.executable->key});
    if (row.step()) demand.usual_seconds = row.real(0);
  }
  std::ranges::stable_sort(demands, {}, &jobs::Demand::rank);
  return demands;
}

std::vector<jobs::Batch> HostLedger::claim(std::int64_t kind, std::span<const std::size_t> sizes) {
  Change change(workspace_);
  const std::vector<Waiting> orders = waiting_orders(change);
  const auto waiting = std::ranges::find(orders, kind, &Waiting::key);
  const Host* host = waiting == orders.end() ? nullptr : own_among(*waiting);
  if (!host) return {};
  const Executable& executable = *waiting->executable;
  const Launch launch{host->name, executable.program, waiting->order.resources_on(*host, executable),
                      executable.reads_json, executable.parameters.size()};
  const Key launch_key = launch.save(change.database());

  std::vector<jobs::Batch> batches;
  for (const std::size_t size : sizes) {
    const std::vector<JobRef> jobs = oldest_waiting(change, *waiting, size);
    if (jobs.empty()) continue;
    jobs::Batch& batch = batches.emplace_back();
    batch.id = change.new_id().text();
    batch.kind = kind;
    batch.program = launch.program;
    batch.resources = launch.resources;
    change.database().run("INSERT INTO batches (id, host, order_key, launch) VALUES (?, ?, ?, ?)",
                          {batch.id, host_, kind, launch_key});
    for (const JobRef& job : jobs) {
      send_out(change, job, batch.id, launch_key);
      batch.jobs.push_back(job_for(change, launch, job.id));
    }
  }
  workspace_.evaluators().witness.runs_go_out(*host, executable);
  change.commit();
  return batches;
}

std::vector<jobs::Batch> HostLedger::open_batches() {
  const Snapshot view(workspace_);
  std::vector<jobs::Batch> batches;
  auto& row =
      view.database().query("SELECT id, order_key, launch FROM batches WHERE host = ? ORDER BY id", {host_});
  while (row.step()) {
    const Launch launch = Launch::load(view.database(), row.integer(2));
    if (!is_own(launch.program)) continue;
    jobs::Batch& batch = batches.emplace_back();
    batch.id = row.text(0);
    batch.kind = row.integer(1);
    batch.program = launch.program;
    batch.resources = launch.resources;
    auto& outing = view.database().query(
        "SELECT job, directory, withdrawn FROM outings WHERE batch = ? ORDER BY job", {batch.id});
    while (outing.step()) {
      const Id id = Id::stored(outing.text(0));
      if (outing.integer(2) == 0) {
        batch.jobs.push_back(job_for(view, launch, id));
      } else {
        batch.jobs.push_back({.id = id.text(), .directory = workspace_.results() / outing.text(1)});
        batch.withdrawn.push_back(id.text());
      }
    }
  }
  return batches;
}

void HostLedger::report(std::span<const jobs::Report> reports) {
  workspace_.evaluators().witness.has_answered(host_);
  collect(workspace_, host_, reports);
}

void HostLedger::close(std::span<const std::string> batches) {
  Change change(workspace_);
  for (const std::string& batch : batches) {
    change.database().run(
        "DELETE FROM batches WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM outings WHERE batch = ?1)", {batch});
  }
  change.commit();
}

void HostLedger::set_trouble(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  trouble_ = message;
}

std::vector<std::string> HostLedger::withdrawn_jobs() {
  const Snapshot view(workspace_);
  std::vector<std::string> jobs;
  auto& row = view.database().query(
      "SELECT job FROM batches JOIN outings ON batch = id WHERE host = ? AND withdrawn > 0", {host_});
  while (row.step()) jobs.emplace_back(row.text(0));
  return jobs;
}

std::string HostLedger::trouble() {
  const std::scoped_lock lock(mutex_);
  return trouble_;
}

const Host* HostLedger::own_among(const Waiting& waiting) const {
  const auto found = std::ranges::find(waiting.hosts, host_, &Record::key);
  return found == waiting.hosts.end() || !is_own(waiting.executable->program) ? nullptr : *found;
}

}  // namespace shoal::campaign
