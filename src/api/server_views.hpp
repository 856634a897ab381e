#pragma once

#include "api/source.hpp"

// The routes that show the server itself.
namespace shoal::api {

/// Throws InputError for any.
void expect_no_keys(const Json& request);

std::string_view app_page();

Json send_page(Visit& visit, const Json& request);
Json send_openapi(Visit& visit, const Json& request);
Json show_revision(campaign::Workspace& workspace, const Json& request);
Json host_queue(campaign::Workspace& workspace, const Json& request);
Json owner_log(Visit& visit, const Json& request);

}  // namespace shoal::api
