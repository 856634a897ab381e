#pragma once

#include "campaign/job_row.hpp"
#include "campaign/order.hpp"
#include "campaign/workspace.hpp"

// What a job is given.
namespace shoal::campaign {

/// The cells of a set. Throws NotFound.
std::string set_parameters(const View& view, const Executable& simulator, const Id& set);
std::vector<Id> finished_runs(const View& view, const Executable& simulator, const Id& set);
/// Tells whether an analysis of a set has read exactly these runs.
std::int64_t basis_of(const std::vector<Id>& runs);
/// Whether it is an analysis of a set, and read other runs than are finished now. It needs a whole row.
bool is_stale(const View& view, const Executable& simulator, const JobRow& analysis);

/// `cells` are the set's for a run, and its own for an analysis, which has no seed.
std::vector<std::string> arguments_for(const Launch& launch, std::string_view cells,
                                       std::optional<std::int64_t> seed);

/// The job as a host needs it. It must exist.
jobs::Job job_for(const View& view, const Launch& launch, const Id& id);

}  // namespace shoal::campaign
