#pragma once

#include <span>

#include "api/routes.hpp"

// A workspace's notifications, and the settings that say when and where they go.
namespace shoal::api {

struct Notification {
  std::string text;
  std::string link;  ///< Within the pages, such as #/runs/ID.
};

struct NotificationSettings {
  static NotificationSettings of(campaign::Workspace& workspace);

  /// 1: when a simulator has nothing pending. 2: also a set. 3: also when a job ends.
  int level = 1;
  std::string webhook_url;
  std::string public_url;
};

/// Keeps them for the pages, and forgets the oldest.
void store_notifications(campaign::Workspace& workspace, std::span<const Notification> notifications);

Json list_notifications(campaign::Workspace& workspace, const Json& request);
Json read_notifications(campaign::Workspace& workspace, const Json& request);
Json show_settings(campaign::Workspace& workspace, const Json& request);
Json edit_settings(campaign::Workspace& workspace, const Json& request);
Json test_webhook(campaign::Workspace& workspace, const Json& request);

}  // namespace shoal::api
