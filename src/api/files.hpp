#pragma once

#include "api/source.hpp"

// The routes that read the result tree.
namespace shoal::api {

Json job_log(Visit& visit, const Json& request);
Json list_files(Visit& visit, const Json& request);
Json send_file(Visit& visit, const Json& request);
Json send_job_archive(Visit& visit, const Json& request);
Json send_set_archive(Visit& visit, const Json& request);

}  // namespace shoal::api
