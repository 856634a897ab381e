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
/// The first byte and the length that a Range header asks for. Nothing, which means the whole, for all but
/// one range that the file has.
std::optional<std::pair<std::int64_t, std::int64_t>> range_in(std::string_view header, std::int64_t size);

Json job_log(Visit& visit, const Json& request);
Json list_files(Visit& visit, const Json& request);
Json send_file(Visit& visit, const Json& request);
Json send_job_archive(Visit& visit, const Json& request);
Json send_set_archive(Visit& visit, const Json& request);

}  // namespace shoal::api
