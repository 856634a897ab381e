#pragma once

#include "sites/site.hpp"

namespace shoal::sites {

/// Starts servers as child processes, each on a port of its own.
std::unique_ptr<Site> make_local_site(http::Loop& loop, const SiteOptions& options);

}  // namespace shoal::sites
