#pragma once

#include "campaign/selection.hpp"

namespace shoal::campaign {

Json::Object describe_set(const View& view, const Executable& simulator, const SetRow& set,
                          const Counts& counts);

/// The request with "sets" in the place of "ids", which to a Selection are those of jobs.
Json with_ids_as_sets(const Json& request);

}  // namespace shoal::campaign
