#pragma once

#include "campaign/records.hpp"
#include "jobs/ledger.hpp"

namespace shoal::campaign {

class Workspace;

/// Records what a host says of its jobs, with their results and the automatic analyses that follow from them.
void collect(Workspace& workspace, Key host, std::span<const jobs::Report> reports);

}  // namespace shoal::campaign
