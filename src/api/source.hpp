#pragma once

#include <filesystem>

#include "api/routes.hpp"

namespace shoal::api {

/// Where a service gets its answers. Thread-safe.
class Source {
 public:
  explicit Source(std::filesystem::path folder) : folder_(std::move(folder)) {}
  virtual ~Source() = default;

  const std::filesystem::path& folder() const { return folder_; }
  /// Performs the route's `run`, or else its `stream`, whose table goes to `write`.
  virtual Json perform(const Route& route, const Json& request, const Writer& write) = 0;
  Json call(std::string_view route, Json::Object request) {
    return perform(route_named(route), std::move(request), nullptr);
  }
  /// It differs after any change.
  virtual std::string revision() = 0;
  /// Null unless this process owns it.
  virtual campaign::Workspace* workspace() { return nullptr; }

 protected:
  static Json perform_on(campaign::Workspace& workspace, const Route& route, const Json& request,
                         const Writer& write) {
    if (route.run) return route.run(workspace, request);
    route.stream(workspace, request, write);
    return {};
  }

 private:
  std::filesystem::path folder_;
};

class OwnSource final : public Source {
 public:
  OwnSource(campaign::Workspace& workspace, std::filesystem::path folder)
      : Source(std::move(folder)), workspace_(workspace) {}

  Json perform(const Route& route, const Json& request, const Writer& write) override {
    return perform_on(workspace_, route, request, write);
  }
  std::string revision() override { return std::to_string(campaign::revision(workspace_)); }
  campaign::Workspace* workspace() override { return &workspace_; }

 private:
  campaign::Workspace& workspace_;
};

/// One request to a route's `serve`. That returns JSON, or else null after it has filled in the response.
struct Visit {
  Source& source;
  Privilege privilege;
  const http::Headers& headers;
  http::Response response;
  /// Sends the body in pieces, as fast as the client takes them. Set the response's headers first.
  Writer write;
};

}  // namespace shoal::api
