#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "campaign/operations.hpp"
#include "http/message.hpp"

namespace shoal::api {

using Writer = std::function<void(std::string_view)>;

/// What a client must be trusted with. Each includes those before it.
enum class Privilege {
  read,    ///< It changes and executes nothing, and sees no secret.
  run,     ///< It orders, cancels or erases runs and analyses.
  manage,  ///< It changes what is executed and where, or reaches outside the workspace.
};

std::string name_of(Privilege privilege);

struct Visit;

/// One operation over HTTP. The server, its index and the client all go by the table of these.
struct Route {
  std::string name;
  std::string method;
  std::string path;  ///< A part in braces stands for that key of the request; {path} has slashes.
  Privilege privilege = Privilege::read;
  std::string summary;
  std::function<Json(campaign::Workspace&, const Json&)> run;
  /// In place of `run`, for a table of any size.
  std::function<void(campaign::Workspace&, const Json&, const Writer&)> stream;
  bool is_idempotent = false;    ///< Although it changes something, a second time does no harm.
  bool starts_programs = false;  ///< They get the owner's environment.

  /// In place of `run`, for what the process that was asked answers itself, with a Visit's means.
  std::function<Json(Visit&, const Json&)> serve;

  bool is_repeatable() const { return method == "GET" || is_idempotent; }
};

// The routes that have no function, since they concern the service and not the workspace.
constexpr std::string_view retire_route = "retire";
constexpr std::string_view events_route = "events";

std::span<const Route> routes();
const Route& route_named(std::string_view name);

/// The client lacks the privilege.
class Forbidden : public Error {
 public:
  using Error::Error;
};

class WrongMethod : public InputError {
 public:
  explicit WrongMethod(std::string methods)
      : InputError("this path takes only {}", methods), allowed(std::move(methods)) {}

  std::string allowed;
};

/// Throws NotFound or WrongMethod.
const Route& route_of(const http::Request& request);

/// The keys of the path, the query and the body as one object. Throws InputError.
Json decode(const Route& route, const http::Request& request);
/// The reverse. Keys that the path does not hold go into the body.
http::Request encode(const Route& route, Json::Object request);

}  // namespace shoal::api
