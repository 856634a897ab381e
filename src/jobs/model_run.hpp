#pragma once

#include "core/evaluator.hpp"
#include "jobs/job.hpp"

// A run of a UM-Bridge model: what it asks, and the directory that it leaves.
namespace shoal::jobs {

/// Throws InputError if an input holds anything but numbers.
Request request_for(const ModelCall& call, const Job& job);

/// Writes the files of a run that has ended, and reads them back. They are not yet durable. Throws Error.
Ending record_run(const ModelCall& call, const Job& job, const Outcome& outcome, const std::string& version,
                  const std::string& hostname);

}  // namespace shoal::jobs
