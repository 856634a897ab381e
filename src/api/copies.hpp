#pragma once

#include "api/source.hpp"

// Copies for other people. Each holds no more than a read-only server shows.
namespace shoal::api {

/// For `shoal serve --read-only`.
Json sync_copy(campaign::Workspace& workspace, const Json& request);
/// For any web server.
Json export_site(Visit& visit, const Json& request);

}  // namespace shoal::api
