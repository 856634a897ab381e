#pragma once

#include "api/source.hpp"

// The routes that read the result tree.
namespace shoal::api {

/// What shoal itself puts in a job's directory, and holds scripts, machines' names or the paths in a
/// traceback.
bool is_private_file(std::string_view name);
/// A job's or a set's directory within the result tree, where it begins with the simulator's folder and the
/// set's id. The record may come from a copy of the database that lies elsewhere.
std::string place_of(const Json& record);

Json job_log(Visit& visit, const Json& request);
Json list_files(Visit& visit, const Json& request);
Json send_file(Visit& visit, const Json& request);
Json send_job_archive(Visit& visit, const Json& request);
Json send_set_archive(Visit& visit, const Json& request);

}  // namespace shoal::api
