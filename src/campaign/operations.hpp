#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "core/error.hpp"
#include "core/json.hpp"

// All that can be done to a workspace. Each operation takes a JSON object, refuses keys that it does not
// know, changes everything or nothing, and may run on any thread. docs/api.md gives the requests and the
// replies.
namespace shoal::campaign {

class Workspace;

class NotFound : public InputError {
 public:
  using InputError::InputError;
};

/// The request would erase results. The message says how many; send it again with "confirmed": true.
class NeedsConfirmation : public InputError {
 public:
  using InputError::InputError;
};

bool is_workspace(const std::filesystem::path& folder);
/// Whether any job is out or could go out.
bool has_work(Workspace& workspace);
/// A number that each change raises.
std::uint64_t revision(const Workspace& workspace);
/// From now on, a thread keeps in memory what sorted lists and plots need, so that the first is quick too.
void keep_queries_ready(Workspace& workspace);

enum class Definition { simulator, analyzer, host, group };

Json add_definition(Workspace& workspace, Definition kind, const Json& request);
Json list_definitions(Workspace& workspace, Definition kind, const Json& request);
Json show_definition(Workspace& workspace, Definition kind, const Json& request);
Json edit_definition(Workspace& workspace, Definition kind, const Json& request);
Json remove_definition(Workspace& workspace, Definition kind, const Json& request);
Json check_host(Workspace& workspace, const Json& request);

Json sweep(Workspace& workspace, const Json& request);
Json analyze(Workspace& workspace, const Json& request);
/// How the sets have fared whose sweep aimed at a standard error.
Json list_targets(Workspace& workspace, const Json& request);

// Runs on behalf of a study, which wants each result as soon as it is there.
Json open_evaluator(Workspace& workspace, const Json& request);
Json order_evaluations(Workspace& workspace, const Json& request);
Json await_evaluations(Workspace& workspace, const Json& request);

Json list_sets(Workspace& workspace, const Json& request);
Json show_set(Workspace& workspace, const Json& request);
Json remove_sets(Workspace& workspace, const Json& request);

Json list_jobs(Workspace& workspace, const Json& request);
Json show_job(Workspace& workspace, const Json& request);
Json job_log(Workspace& workspace, const Json& request);
Json edit_jobs(Workspace& workspace, const Json& request);
Json cancel_jobs(Workspace& workspace, const Json& request);
Json retry_jobs(Workspace& workspace, const Json& request);
Json redo_jobs(Workspace& workspace, const Json& request);
Json remove_jobs(Workspace& workspace, const Json& request);

Json list_columns(Workspace& workspace, const Json& request);
Json aggregate(Workspace& workspace, const Json& request);
Json histogram(Workspace& workspace, const Json& request);

Json list_filters(Workspace& workspace, const Json& request);
Json save_filter(Workspace& workspace, const Json& request);
Json remove_filter(Workspace& workspace, const Json& request);

Json status(Workspace& workspace, const Json& request);
Json add_watch(Workspace& workspace, const Json& request);
/// Blocks until nothing that the watch covers is pending, or for the request's "seconds".
Json await_watch(Workspace& workspace, const Json& request);

/// Hands over the table piece by piece. Faults of the request are thrown before the first piece, and an
/// exception from `write` ends it.
void export_results(Workspace& workspace, const Json& request,
                    const std::function<void(std::string_view)>& write);

Json back_up(Workspace& workspace, const Json& request);
/// Makes a workspace in `folder`, which must be empty or missing, from a backup.
void restore(const std::filesystem::path& backup, const std::filesystem::path& folder);

/// A table's rows as the "points" of a sweep. `simulator` is as `show_definition` gives it.
Json read_points(const std::filesystem::path& table, const Json& simulator);

}  // namespace shoal::campaign
