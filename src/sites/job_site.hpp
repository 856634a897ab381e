#pragma once

#include "sites/site.hpp"

namespace shoal::sites {

/// Starts each server under an agent (agent.sh), in a job of a scheduler or as a process on another host.
std::unique_ptr<Site> make_job_site(http::Loop& loop, const SiteOptions& options, Notify notify);

}  // namespace shoal::sites
