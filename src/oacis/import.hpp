#pragma once

#include <filesystem>

#include "campaign/operations.hpp"

namespace shoal::oacis {

struct Source {
  std::filesystem::path dump;  ///< An archive, or a database's folder.
  std::filesystem::path tree;  ///< Empty if there are only records.
};

/// Finds what a request's "from" and "dump" mean. Throws InputError, also if the workspace overlaps the tree.
Source locate_source(const Json& request, const std::filesystem::path& workspace);

/// Adds to the workspace what it lacks of OACIS's records and files. A dump that is damaged changes nothing.
/// Whatever else stops it, doing it again completes it.
Json import_results(campaign::Workspace& workspace, const Json& request);

}  // namespace shoal::oacis
