#include "jobs/collection.hpp"

#include <algorithm>
#include <climits>

#include "jobs/directory.hpp"

namespace shoal::jobs {
namespace {

constexpr std::size_t most_parcels = 1024;

Report report_on(const Tracked& tracked) {
  const Job& job = *tracked.job;
  if (tracked.state == Tracked::State::recalled) return {job.id, Report::Event::returned};
  if (std::optional<Ending> ending = ending_in(job.directory, job.id))
    return {job.id, Report::Event::ended, std::move(*ending)};
  Ending ending{.fault = tracked.withdrawn ? "it was cancelled" : tracked.fault};
  if (tracked.started_at > 0) ending.started_at = tracked.started_at;
  return {job.id, tracked.withdrawn || tracked.is_final ? Report::Event::ended : Report::Event::lost, ending};
}

}  // namespace

std::vector<Parcel> next_parcels(const Holdings& holdings) {
  std::vector<Parcel> parcels;
  int fewest = INT_MAX;
  for (const auto& [batch, holding] : holdings) {
    if (holding.stage == Holding::Stage::sending) continue;
    for (const auto& [id, job] : holding.jobs) {
      if (job.is_out() || job.failed_collections > fewest) continue;
      if (job.failed_collections < fewest) parcels.clear();
      fewest = job.failed_collections;
      if (parcels.size() < most_parcels >> (2 * std::min(fewest, 5)))
        parcels.push_back({holding.batch, job, holding.scheduler_job});
    }
  }
  return parcels;
}

std::vector<Report> collect(Depot& depot, std::span<const Parcel> parcels) {
  std::vector<Tracked> jobs;
  std::vector<const Job*> ran;
  std::vector<const Job*> others;
  for (const Parcel& parcel : parcels) {
    Tracked& job = jobs.emplace_back(parcel.tracked);
    // A result counts even if the host has lost its record of the job.
    if (job.state == Tracked::State::recalled && ending_in(job.job->directory, job.job->id))
      job.state = Tracked::State::stopped;
    (job.state == Tracked::State::stopped ? ran : others).push_back(job.job);
  }
  depot.bring_home(ran, others);
  std::vector<Report> reports;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Report& report = reports.emplace_back(report_on(jobs[i]));
    if (report.event != Report::Event::returned) report.scheduler_job = parcels[i].scheduler_job;
  }
  return reports;
}

}  // namespace shoal::jobs
