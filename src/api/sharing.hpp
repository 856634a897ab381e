#pragma once

#include <cstdint>
#include <filesystem>

#include "api/routes.hpp"
#include "http/access.hpp"

namespace shoal::api {

/// To whom `shoal serve` opens a workspace, and how far.
struct Offer {
  std::uint16_t port = 0;
  Privilege privilege = Privilege::manage;
  std::string listen;
  std::string public_url;
  bool is_public = false;
  std::string token;  ///< If empty, one is made up.

  /// Whether the port that this user's commands call will do.
  bool is_plain() const {
    return privilege == Privilege::manage && listen.empty() && public_url.empty() && token.empty();
  }
  http::Access access() const {
    return {
        .listen = listen, .token = token, .strict = true, .is_public = is_public, .public_url = public_url};
  }
};

/// Throws Forbidden unless a client with this privilege may call the route, from where these headers say.
void check_route(const Route& route, Privilege privilege, const http::Headers& headers);
/// Throws Forbidden if the request's own keys need more.
void check_request(const Route& route, Privilege privilege, const Json& request);

/// Prints where the listener with this URL serves, and what browsers call that.
void announce(const std::filesystem::path& workspace, const Offer& offer, const std::string& url);

/// Shows the workspace until a signal comes, without owning it or writing to it.
void serve_read_only(const std::filesystem::path& workspace, const Offer& offer);

}  // namespace shoal::api
