#pragma once

#include "campaign/change.hpp"

// Automatic analyses.
namespace shoal::campaign {

void analyze_finished_run(Change& change, const JobRef& run);
/// For the set of a run that has just ended or gone, unless others are pending.
void analyze_set_if_settled(Change& change, const JobRef& run);

}  // namespace shoal::campaign
