#pragma once

#include "campaign/operations.hpp"

// What scripts ask of a workspace, in OACIS's terms. These follow the rules of campaign/operations.hpp.
namespace shoal::scripting {

Json query_records(campaign::Workspace& workspace, const Json& request);
Json show_record(campaign::Workspace& workspace, const Json& request);

/// The set of each point, or null.
Json find_sets(campaign::Workspace& workspace, const Json& request);
/// The same after a sweep over the points.
Json make_sets(campaign::Workspace& workspace, const Json& request);
/// Tops a set up to so many runs, and gives the oldest. Those that wait keep their order.
Json make_runs(campaign::Workspace& workspace, const Json& request);
Json add_run(campaign::Workspace& workspace, const Json& request);
/// Finds or makes the one analysis of a run or a set that has these parameters.
Json make_analysis(campaign::Workspace& workspace, const Json& request);

/// Blocks until one of the request's groups of sets has no pending run, or for its "seconds".
Json await_sets(campaign::Workspace& workspace, const Json& request);

}  // namespace shoal::scripting
