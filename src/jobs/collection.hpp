#pragma once

#include "jobs/depot.hpp"

namespace shoal::jobs {

/// A job that no longer runs, on its way home.
struct Parcel {
  std::shared_ptr<const Batch> batch;
  Tracked tracked;
  std::string scheduler_job;
};

/// The next jobs to collect. After failures they come in ever smaller numbers and behind the rest, so that
/// one that cannot be fetched holds up no other.
std::vector<Parcel> next_parcels(const Holdings& holdings);

/// Brings their files home, and says what became of each.
std::vector<Report> collect(Depot& depot, std::span<const Parcel> parcels);

}  // namespace shoal::jobs
