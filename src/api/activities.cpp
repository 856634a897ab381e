#include "api/activities.hpp"

#include "api/activity_entry.hpp"
#include "campaign/fields.hpp"
#include "campaign/workspace.hpp"

namespace shoal::api {
namespace {

using campaign::Fields;

Json::Array describe_all(const std::filesystem::path& workspace) {
  Json::Array items;
  for (const ActivityEntry& entry : ActivityEntry::all(workspace)) {
    if (auto activity = entry.describe()) items.emplace_back(std::move(*activity));
  }
  return items;
}

Json::Object described(const ActivityEntry& entry) {
  std::optional<Json::Object> activity = entry.describe();
  if (!activity) throw campaign::NotFound("there is no activity {}", entry.id());
  return std::move(*activity);
}

bool is_running(const ActivityEntry& entry) {
  return Json(described(entry)).at("state") == "running";
}

}  // namespace

Json list_activities(campaign::Workspace& workspace, const Json& request) {
  const Fields no_keys(request, {});
  return Json::Object{{"items", describe_all(workspace.folder())}, {"next", Json()}};
}

Json show_activity(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(request, {"id", "brief"});
  const ActivityEntry entry(workspace.folder(), fields.required("id"));
  Json::Object activity = described(entry);
  activity.emplace_back("summary", read_json_if_whole(entry.summary_file()));
  if (fields.flag("brief")) return activity;
  const Json view = read_json_if_whole(entry.view_file()).value_or(Json());
  for (const char* key : {"live", "report"})
    activity.emplace_back(key, view.find(key) ? view.at(key) : Json());
  return activity;
}

Json stop_activity(campaign::Workspace& workspace, const Json& request) {
  const ActivityEntry entry(workspace.folder(), Fields(request, {"id"}).required("id"));
  if (is_running(entry)) entry.ask_to_stop();
  return described(entry);
}

Json remove_activity(campaign::Workspace& workspace, const Json& request) {
  const ActivityEntry entry(workspace.folder(), Fields(request, {"id"}).required("id"));
  if (is_running(entry)) throw InputError("activity {} is running; stop it first", entry.id());
  entry.erase();
  return Json::Object{{"removed", 1}};
}

}  // namespace shoal::api
