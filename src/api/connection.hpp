#pragma once

#include <filesystem>
#include <optional>

#include "api/marker.hpp"
#include "api/routes.hpp"
#include "http/client.hpp"

namespace shoal::api {

/// Throws what the operation threw in the owner.
[[noreturn]] void throw_refusal(const http::Response& response);

/// Calls the owner of a workspace, and starts one whenever there is none.
class Connection {
 public:
  struct Options {
    bool may_create = false;
    /// Lets runs have the search paths of a busy owner, although this process has others.
    bool keep_environment = false;
    /// Calls go on after a signal, for a thread that clears up when the main one has seen it.
    bool outlasts_signals = false;
  };

  Connection(std::filesystem::path workspace, Options options)
      : workspace_(std::move(workspace)), options_(options) {}

  /// Performs the route of that name, and throws what the operation throws. If the owner dies meanwhile, a
  /// repeatable one goes to the next. The table of a route that streams goes to `write`, and is whole only if
  /// this returns.
  Json call(std::string_view route, Json::Object request, const Writer& write = nullptr);

 private:
  /// Each returns false or nothing if the owner has changed, so that the call must begin again.
  bool connect();
  bool match_environment();
  std::optional<Json> attempt(const Route& route, const http::Request& request, const Writer& write);

  http::Answer exchange(const http::Request& request, const Writer& write);

  std::filesystem::path workspace_;
  Options options_;
  http::Loop loop_;
  std::optional<Owner> owner_;
  std::optional<http::Client> client_;
  bool may_renew_ = true;
};

}  // namespace shoal::api
