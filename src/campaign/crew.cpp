#include "campaign/crew.hpp"

#include <algorithm>

#include "campaign/host_ledger.hpp"
#include "campaign/workspace.hpp"

namespace shoal::campaign {

struct Crew::Station {
  Station(Workspace& workspace, const Host& host)
      : spec(host.spec),
        ledger(workspace, host.key),
        model_ledger(workspace, host.key, HostLedger::Share::models) {}

  hosts::HostSpec spec;
  HostLedger ledger;
  HostLedger model_ledger;
  std::vector<std::unique_ptr<jobs::Runner>> runners;  // The first is that of commands.
};

Crew::Crew(Workspace& workspace, RunnerMaker make_runner, jobs::PoolStarter start_pool)
    : workspace_(workspace), make_runner_(std::move(make_runner)), start_pool_(std::move(start_pool)) {}

Crew::~Crew() = default;

void Crew::follow_catalog() {
  const std::scoped_lock staffing(staffing_);
  const std::vector<Host> hosts = Snapshot(workspace_).catalog().hosts;
  keep_only(hosts);
  for (const Host& host : hosts) {
    if (stations_.contains(host.key)) continue;
    auto station = std::make_unique<Station>(workspace_, host);
    station->runners.push_back(
        make_runner_(host.spec, station->ledger, workspace_.folder() / "hosts" / host.id.text()));
    if (start_pool_)
      station->runners.push_back(jobs::make_model_runner(host.spec, station->model_ledger, start_pool_));
    HostLedger& ledger = station->ledger;
    {
      const std::scoped_lock lock(mutex_);
      stations_[host.key] = std::move(station);
    }
    // What changed while the runner was starting has not reached it.
    withdraw(host.key, ledger.withdrawn_jobs());
  }
  wake();
}

void Crew::dismiss() {
  const std::scoped_lock staffing(staffing_);
  keep_only({});
}

void Crew::keep_only(const std::vector<Host>& hosts) {
  std::vector<std::unique_ptr<Station>> leaving;  // Destroyed after the lock is released.
  const std::scoped_lock lock(mutex_);
  for (auto station = stations_.begin(); station != stations_.end();) {
    const auto host = std::ranges::find(hosts, station->first, &Record::key);
    if (host != hosts.end() && host->spec == station->second->spec) {
      ++station;
    } else {
      leaving.push_back(std::move(station->second));
      station = stations_.erase(station);
    }
  }
}

void Crew::wake() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, station] : stations_) {
    for (const auto& runner : station->runners) runner->wake();
  }
}

void Crew::withdraw(Key host, const std::vector<std::string>& jobs) {
  const std::scoped_lock lock(mutex_);
  if (!stations_.contains(host) || jobs.empty()) return;
  for (const auto& runner : stations_.at(host)->runners) runner->withdraw(jobs);
}

std::string Crew::peek(Key host, const Id& job, const std::string& file, std::size_t most_bytes) {
  const std::shared_lock staffing(staffing_);
  return stations_.contains(host) ? stations_.at(host)->runners.front()->peek(job.text(), file, most_bytes)
                                  : "";
}

jobs::Edition Crew::inspect(Key host, const jobs::Program& program) {
  const std::shared_lock staffing(staffing_);
  if (!stations_.contains(host)) throw Error("the host has just been changed or removed");
  return stations_.at(host)->runners.front()->inspect(program);
}

std::vector<std::string> Crew::troubles() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> troubles;
  for (const auto& [key, station] : stations_) {
    for (const std::string& trouble : {station->ledger.trouble(), station->model_ledger.trouble()}) {
      if (!trouble.empty()) troubles.push_back(station->spec.name + ": " + trouble);
    }
  }
  return troubles;
}

}  // namespace shoal::campaign
