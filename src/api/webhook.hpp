#pragma once

#include "api/notifications.hpp"

namespace shoal::api {

/// Posts them as one message in Slack's format. It blocks for a few seconds at most, and throws an Error that
/// does not give the URL away.
void post_to_webhook(const NotificationSettings& settings, std::span<const Notification> notifications);

}  // namespace shoal::api
