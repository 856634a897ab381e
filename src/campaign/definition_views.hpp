#pragma once

#include "campaign/operations.hpp"
#include "campaign/workspace.hpp"

namespace shoal::campaign {

/// By the request's "name", and for an analyzer also its "simulator".
const Record& find_definition(const Catalog& catalog, Definition kind, const Fields& request);
/// As it is added.
Json::Object definition_of(Definition kind, const Record& record);
/// As it is shown.
Json::Object describe_definition(const View& view, Definition kind, const Record& record);

}  // namespace shoal::campaign
