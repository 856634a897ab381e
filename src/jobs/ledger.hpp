#pragma once

#include <span>

#include "jobs/job.hpp"

namespace shoal::jobs {

/// Waiting jobs that are alike: they have one program, one priority and the same resources.
struct Demand {
  std::int64_t kind = 0;  ///< Names them, also after a restart.
  Resources resources;
  std::size_t waiting = 0;
  std::optional<double> usual_seconds;  ///< How long their program's latest jobs took, if any has finished.
  int rank = 0;                         ///< From 0 to 99. The lower goes first.
  std::size_t hosts = 1;                ///< How many hosts may take them.
};

/// Jobs of one kind that a host has taken. They stay its own, through any restart, until it reports on them.
struct Batch {
  std::string id;  ///< Unique in the world, and fit for a file's name.
  std::int64_t kind = 0;
  Program program;
  Resources resources;
  std::vector<Job> jobs;               ///< Oldest first. Only those that have not yet ended or returned.
  std::vector<std::string> withdrawn;  ///< The ids of those among them that are to be stopped.
};

struct Report {
  enum class Event {
    queued,    ///< A scheduler has it, as `scheduler_job`.
    started,   ///< At `ending.started_at`. This and `queued` may be left out.
    ended,     ///< Its files are in its directory for good. The ledger reads _output.json from there.
    returned,  ///< It is proved not to be running and to have no result. It waits again, unless withdrawn.
    lost,      ///< The same, but it had started. The third loss fails it, with `ending.fault`.
  };

  std::string job;
  Event event = Event::ended;
  Ending ending;
  std::string scheduler_job;  ///< Kept with any event, if not empty.
};

/// One host's view of the workspace. Calls are thread-safe, and durable when they return, which takes a few
/// milliseconds: make few and large ones. One that throws, as on a full disk, has changed nothing.
class Ledger {
 public:
  virtual ~Ledger() = default;

  /// What this host may take, most urgent first. Other hosts of a group may take it first.
  virtual std::vector<Demand> demand() = 0;
  /// Takes the oldest jobs of a kind, as a batch of at most each of these sizes. No batch is empty.
  virtual std::vector<Batch> claim(std::int64_t kind, std::span<const std::size_t> sizes) = 0;
  /// Every batch that is not closed, even one with no jobs left.
  virtual std::vector<Batch> open_batches() = 0;
  /// A report on a job that is no longer out changes nothing, so it is safe to repeat one.
  virtual void report(std::span<const Report> reports) = 0;
  /// Forgets batches whose jobs are all reported on, and of which the host holds nothing more.
  virtual void close(std::span<const std::string> batches) = 0;
  /// Why work on this host stands still, for the user to see. Empty when it does not. It is not stored.
  virtual void set_trouble(const std::string& message) = 0;
};

}  // namespace shoal::jobs
