#include "api/notifications.hpp"

#include <fstream>
#include <limits>
#include <mutex>

#include "api/marker.hpp"
#include "api/server_views.hpp"
#include "api/webhook.hpp"
#include "campaign/change.hpp"
#include "core/files.hpp"
#include "http/url.hpp"

namespace shoal::api {
namespace {

using campaign::Change;
using campaign::Fields;
using campaign::Snapshot;
using campaign::Workspace;

constexpr std::int64_t most_kept = 1000;
constexpr std::size_t last_id = std::numeric_limits<std::int64_t>::max();

/// The settings lie in two places, and no message may go to a new URL at the old level, or the reverse.
std::mutex settings_mutex;

/// The URL is a password. So it stays out of the database, which others may read and backups carry off.
std::filesystem::path webhook_file(const Workspace& workspace) {
  return private_folder(workspace.folder()) / "webhook";
}

}  // namespace

NotificationSettings NotificationSettings::of(Workspace& workspace) {
  NotificationSettings settings;
  const std::scoped_lock lock(settings_mutex);
  const Snapshot view(workspace);
  for (auto& row = view.database().query("SELECT key, value FROM settings"); row.step();) {
    if (row.text(0) == "notification_level") settings.level = static_cast<int>(row.integer(1));
    if (row.text(0) == "public_url") settings.public_url = row.text(1);
  }
  std::ifstream(webhook_file(workspace)) >> settings.webhook_url;
  return settings;
}

void store_notifications(Workspace& workspace, std::span<const Notification> notifications) {
  Change change(workspace);
  for (const auto& [text, link] : notifications)
    change.database().run("INSERT INTO notifications (time, text, link) VALUES (?, ?, ?)",
                          {change.time(), text, link});
  change.database().run("DELETE FROM notifications WHERE id <= (SELECT max(id) FROM notifications) - ?",
                        {most_kept});
  change.commit();
}

Json list_notifications(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"limit", "after"});
  const std::size_t limit = fields.count("limit", 1, 10'000).value_or(100);
  const Snapshot view(workspace);
  const auto unread = view.database().integer("SELECT count(*) FROM notifications WHERE read = 0");
  auto& row = view.database().query(
      "SELECT id, time, text, link, read FROM notifications WHERE id < ? ORDER BY id DESC",
      {fields.count("after", 0, last_id).value_or(last_id)});
  Json::Array items;
  while (items.size() < limit && row.step()) {
    items.emplace_back(Json::Object{{"id", row.integer(0)},
                                    {"time", campaign::time_text(row.real(1))},
                                    {"text", std::string(row.text(2))},
                                    {"link", std::string(row.text(3))},
                                    {"read", row.integer(4) != 0}});
  }
  const Json next = items.size() == limit && row.step() ? Json(items.back().at("id").dump()) : Json();
  return Json::Object{{"items", std::move(items)}, {"next", next}, {"unread", unread}};
}

Json read_notifications(Workspace& workspace, const Json& request) {
  const std::size_t newest = Fields(request, {"through"}).count("through", 0, last_id).value_or(last_id);
  Change change(workspace);
  change.database().run("UPDATE notifications SET read = 1 WHERE read = 0 AND id <= ?", {newest});
  const std::int64_t marked = change.database().changed_rows();
  if (marked > 0) change.commit();
  return Json::Object{{"read", marked}};
}

Json show_settings(Workspace& workspace, const Json& request) {
  expect_no_keys(request);
  const NotificationSettings settings = NotificationSettings::of(workspace);
  return Json::Object{{"notification_level", settings.level},
                      {"webhook_url", settings.webhook_url},
                      {"public_url", settings.public_url}};
}

Json edit_settings(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"notification_level", "webhook_url", "public_url"});
  const auto level = fields.count("notification_level", 0, 3);
  for (const char* key : {"webhook_url", "public_url"}) {
    if (const std::string url = fields.text(key); !url.empty()) http::WebAddress::parse(url, key);
  }
  Change change(workspace);
  const auto set = [&](const char* key, const std::string& value) {
    if (request.find(key))
      change.database().run("INSERT OR REPLACE INTO settings VALUES (?, ?)", {key, value});
  };
  set("notification_level", std::to_string(level.value_or(NotificationSettings().level)));
  set("public_url", fields.text("public_url"));
  std::unique_lock lock(settings_mutex);
  // Whatever needs room on the disk comes before the URL takes effect.
  const std::filesystem::path draft = webhook_file(workspace).replace_extension("new");
  if (request.find("webhook_url")) write_file(draft, fields.text("webhook_url"));
  change.commit();
  if (request.find("webhook_url")) std::filesystem::rename(draft, webhook_file(workspace));
  lock.unlock();
  return show_settings(workspace, Json::Object{});
}

Json test_webhook(Workspace& workspace, const Json& request) {
  expect_no_keys(request);
  const NotificationSettings settings = NotificationSettings::of(workspace);
  if (settings.webhook_url.empty()) throw InputError("no webhook_url is set");
  const Notification greeting{"shoal's notifications will come here.", "#/"};
  post_to_webhook(settings, {&greeting, 1});
  return Json::Object{{"sent", true}};
}

}  // namespace shoal::api
