#pragma once

#include "campaign/operations.hpp"

// The pools and studies of a workspace, as operations of the API. docs/activities.md gives their keys.
namespace shoal::api {

Json list_activities(campaign::Workspace& workspace, const Json& request);
Json show_activity(campaign::Workspace& workspace, const Json& request);
Json stop_activity(campaign::Workspace& workspace, const Json& request);
Json remove_activity(campaign::Workspace& workspace, const Json& request);

/// Each starts a process that outlives the owner, and answers once that has accepted its input.
Json start_study(campaign::Workspace& workspace, const Json& request);
Json start_pool(campaign::Workspace& workspace, const Json& request);

}  // namespace shoal::api
