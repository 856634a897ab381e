#include "api/routes.hpp"

#include <algorithm>
#include <array>

#include "api/activities.hpp"
#include "api/copies.hpp"
#include "api/files.hpp"
#include "api/notifications.hpp"
#include "api/server_views.hpp"
#include "campaign/evaluators.hpp"
#include "oacis/import.hpp"
#include "scripting/operations.hpp"

namespace shoal::api {
namespace {

using campaign::Definition;
using campaign::Workspace;
using enum Privilege;
using Operation = Json (*)(Workspace&, const Json&);

Route idempotent(Route route) {
  route.is_idempotent = true;
  return route;
}

Route starting_programs(Route route) {
  route.starts_programs = true;
  return route;
}

Route served(Route route, decltype(Route::serve) serve) {
  route.serve = std::move(serve);
  return route;
}

Json index(Visit& visit, const Json& request) {
  expect_no_keys(request);
  Json::Array listed;
  for (const Route& route : routes()) {
    listed.emplace_back(Json::Object{{"name", route.name},
                                     {"method", route.method},
                                     {"path", route.path},
                                     {"privilege", name_of(route.privilege)},
                                     {"summary", route.summary}});
  }
  return Json::Object{
      {"version", SHOAL_VERSION}, {"access", name_of(visit.privilege)}, {"routes", std::move(listed)}};
}

void add_definitions(std::vector<Route>& table, Definition kind, const std::string& noun) {
  const auto of_kind = [kind](Json (*operation)(Workspace&, Definition, const Json&)) {
    return [=](Workspace& workspace, const Json& request) { return operation(workspace, kind, request); };
  };
  const std::string all = "/api/" + noun + 's';
  const std::string one = all + "/{name}";
  table.insert(
      table.end(),
      {{"list_" + noun + 's', "GET", all, read, "List the " + noun + 's',
        of_kind(campaign::list_definitions)},
       idempotent({"add_" + noun, "POST", all, manage, "Add one", of_kind(campaign::add_definition)}),
       {"show_" + noun, "GET", one, read, "Show one", of_kind(campaign::show_definition)},
       {"edit_" + noun, "PATCH", one, manage, "Change some fields", of_kind(campaign::edit_definition)},
       {"remove_" + noun, "DELETE", one, manage, "Remove one", of_kind(campaign::remove_definition)}});
}

/// Without an analyzer or ids, a selection would pick runs.
auto on_analyses(Operation operation) {
  return [operation](Workspace& workspace, const Json& request) {
    if (!request.find("analyzer") && !request.find("ids")) throw InputError("name an analyzer, or give ids");
    return operation(workspace, request);
  };
}

void add_jobs(std::vector<Route>& table, const std::string& noun, const std::string& plural) {
  const auto selecting = [&](Operation operation) -> decltype(Route::run) {
    if (noun == "analysis") return on_analyses(operation);
    return operation;
  };
  const std::string all = "/api/" + plural;
  const auto action = [&](const std::string& verb, const std::string& summary, Operation operation) {
    return Route{verb + '_' + plural, "POST", all + '/' + verb, run, summary, selecting(operation)};
  };
  table.insert(
      table.end(),
      {{"list_" + plural, "GET", all, read, "List a page of " + plural, selecting(campaign::list_jobs)},
       {"show_" + noun, "GET", all + "/{id}", read, "Show one, with how it was made", campaign::show_job},
       served({noun + "_log", "GET", all + "/{id}/log", read, "The end of its output"}, job_log),
       served({noun + "_files", "GET", all + "/{id}/files", read, "List a page of its files"}, list_files),
       served({noun + "_file", "GET", all + "/{id}/files/{path}", read, "One of its files"}, send_file),
       served({noun + "_archive", "GET", all + "/{id}/archive", read, "All its files"}, send_job_archive),
       idempotent(action("edit", "Change the order of those that wait", campaign::edit_jobs)),
       idempotent(action("cancel", "Stop those that are pending", campaign::cancel_jobs)),
       starting_programs(action("retry", "Try failed and cancelled ones again", campaign::retry_jobs)),
       starting_programs(action("redo", "Replace those that have ended", campaign::redo_jobs)),
       action("remove", "Erase them with their files", campaign::remove_jobs)});
}

void add_server(std::vector<Route>& table) {
  table.insert(
      table.end(),
      {served({"page", "GET", "/", read, "The web interface"}, send_page),
       served({"index", "GET", "/api", read, "List these routes"}, index),
       served({"openapi", "GET", "/api/openapi.json", read, "Describe them in OpenAPI"}, send_openapi),
       {std::string(events_route), "GET", "/api/events", read, "Follow changes, as server-sent events"},
       {"revision", "GET", "/api/revision", read, "A number that each change raises", show_revision},
       served({"set_archive", "GET", "/api/sets/{id}/archive", read, "One file of each of its runs"},
              send_set_archive),
       {"host_queue", "GET", "/api/hosts/{name}/queue", run, "What its scheduler prints", host_queue},
       served({"owner_log", "GET", "/api/log", manage, "The end of the owner's log"}, owner_log),
       {"list_notifications", "GET", "/api/notifications", read, "List a page of notifications",
        list_notifications},
       idempotent({"read_notifications", "POST", "/api/notifications/read", run, "Mark them as read",
                   read_notifications}),
       idempotent({"sync", "POST", "/api/copies", manage, "Update a read-only copy", sync_copy}),
       idempotent(served({"export", "POST", "/api/exports", manage, "Write static pages"}, export_site)),
       {"show_settings", "GET", "/api/settings", manage, "Show the settings", show_settings},
       idempotent({"edit_settings", "PATCH", "/api/settings", manage, "Change some", edit_settings}),
       {"test_webhook", "POST", "/api/settings/test", manage, "Send the webhook a message", test_webhook}});
}

void add_activities(std::vector<Route>& table) {
  const std::string one = "/api/activities/{id}";
  table.insert(
      table.end(),
      {{"list_activities", "GET", "/api/activities", read, "List pools and studies", list_activities},
       {"show_activity", "GET", one, read, "Show one, with its live view or report", show_activity},
       idempotent({"stop_activity", "POST", one + "/stop", manage, "Ask it to stop", stop_activity}),
       {"remove_activity", "DELETE", one, manage, "Forget one that has ended", remove_activity},
       starting_programs({"start_study", "POST", "/api/studies", manage, "Start a study", start_study}),
       starting_programs({"start_pool", "POST", "/api/pools", manage, "Start a pool", start_pool})});
}

/// A query can test any field, so it needs the privilege that sees them all.
void add_scripting(std::vector<Route>& table) {
  table.insert(
      table.end(),
      {{"query_records", "GET", "/api/records/{kind}", manage, "Query as in OACIS", scripting::query_records},
       {"show_record", "GET", "/api/records/{kind}/{id}", manage, "Show one with OACIS's fields",
        scripting::show_record},
       idempotent({"find_sets", "POST", "/api/sets/find", run, "Look up sets by their values",
                   scripting::find_sets}),
       starting_programs(idempotent({"make_sets", "POST", "/api/sets/make", run,
                                     "Find or make a set for each point", scripting::make_sets})),
       starting_programs(idempotent({"make_runs", "POST", "/api/runs/make", run,
                                     "Top a set up to so many runs", scripting::make_runs})),
       starting_programs({"add_run", "POST", "/api/runs", run, "Add one run to a set", scripting::add_run}),
       idempotent({"await_sets", "POST", "/api/sets/await", run, "Wait a while for any group of sets",
                   scripting::await_sets}),
       starting_programs(idempotent({"make_analysis", "POST", "/api/analyses/make", run,
                                     "Find or make one analysis", scripting::make_analysis}))});
}

std::vector<Route> make_table() {
  std::vector<Route> table{
      {"status", "GET", "/api/status", read, "Count runs and analyses by state", campaign::status},
      starting_programs(
          idempotent({"sweep", "POST", "/api/sweeps", run, "Make sets and runs", campaign::sweep})),
      starting_programs(
          idempotent({"analyze", "POST", "/api/analyses", run, "Make analyses", campaign::analyze})),
      {"list_targets", "GET", "/api/targets", read, "Say which sets missed their standard error",
       campaign::list_targets},
      starting_programs(idempotent({"open_evaluator", "POST", "/api/evaluators", run,
                                    "Begin to use a simulator as a model", campaign::open_evaluator})),
      {"ordered_runs", "GET", "/api/ordered-runs", read, "List the runs that evaluators have ordered",
       campaign::ordered_runs},
      starting_programs(idempotent({"outdated_runs", "POST", "/api/outdated-runs", run,
                                    "Look at a simulator on its hosts, for the runs from before a change",
                                    campaign::outdated_runs})),
      idempotent({"order_evaluations", "POST", "/api/evaluators/{evaluator}", run,
                  "Ask for results, or no longer", campaign::order_evaluations}),
      idempotent({"await_evaluations", "POST", "/api/evaluators/{evaluator}/await", run,
                  "Wait for the next results", campaign::await_evaluations}),
      idempotent(
          {"add_watch", "POST", "/api/watches", run, "Name some work to wait for", campaign::add_watch}),
      {"await_watch", "GET", "/api/watches/{watch}", run, "Wait for it a while", campaign::await_watch},
      {"list_sets", "GET", "/api/sets", read, "List a page of parameter sets", campaign::list_sets},
      {"show_set", "GET", "/api/sets/{id}", read, "Show one", campaign::show_set},
      {"remove_sets", "POST", "/api/sets/remove", run, "Erase sets with their runs", campaign::remove_sets},
      {"list_columns", "GET", "/api/columns", read, "List parameters with their values, and results",
       campaign::list_columns},
      {"aggregate", "GET", "/api/aggregates", read, "Average results by parameters", campaign::aggregate},
      {"histogram", "GET", "/api/histogram", read, "Count the values of a result in bins",
       campaign::histogram},
      {"list_filters", "GET", "/api/filters", read, "List saved filters", campaign::list_filters},
      idempotent({"save_filter", "POST", "/api/filters", run, "Add or replace one", campaign::save_filter}),
      {"remove_filter", "POST", "/api/filters/remove", run, "Remove one", campaign::remove_filter},
      {"results", "GET", "/api/results", read, "Stream a table of results", nullptr,
       campaign::export_results},
      starting_programs(idempotent(
          {"check_host", "POST", "/api/hosts/{name}/check", manage, "Try a host", campaign::check_host})),
      idempotent({"back_up", "POST", "/api/backups", manage, "Copy the workspace", campaign::back_up}),
      idempotent({"import", "POST", "/api/imports", manage, "Take in OACIS's records and files",
                  oacis::import_results}),
      idempotent({std::string(retire_route), "POST", "/api/retire", manage, "End the owner if it is idle"})};
  add_definitions(table, Definition::simulator, "simulator");
  add_definitions(table, Definition::analyzer, "analyzer");
  add_definitions(table, Definition::host, "host");
  add_definitions(table, Definition::group, "group");
  add_jobs(table, "run", "runs");
  add_jobs(table, "analysis", "analyses");
  add_server(table);
  add_activities(table);
  add_scripting(table);
  return table;
}

}  // namespace

std::string name_of(Privilege privilege) {
  constexpr std::array names{"read", "run", "manage"};
  return names.at(static_cast<std::size_t>(privilege));
}

std::span<const Route> routes() {
  static const std::vector<Route> table = make_table();
  return table;
}

const Route& route_named(std::string_view name) {
  const auto found = std::ranges::find(routes(), name, &Route::name);
  if (found == routes().end()) throw Error("there is no operation {}", name);
  return *found;
}

}  // namespace shoal::api
