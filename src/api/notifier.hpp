#pragma once

#include <memory>
#include <thread>

#include "api/routes.hpp"

namespace shoal::api {

/// Tells the pages and the webhook when work ends, from a thread of its own. What it has held back goes out
/// when it is destroyed.
class Notifier {
 public:
  /// Links lead to `public_url` unless the settings name another.
  Notifier(campaign::Workspace& workspace, std::string public_url);
  ~Notifier();

 private:
  class State;
  std::unique_ptr<State> state_;
  std::jthread thread_;
};

}  // namespace shoal::api
