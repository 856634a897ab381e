#include "api/service.hpp"

#include <algorithm>
#include <ctime>
#include <future>

#include "api/log.hpp"
#include "api/onlooker.hpp"
#include "api/replies.hpp"
#include "api/server_views.hpp"
#include "api/shapes.hpp"
#include "api/sharing.hpp"
#include "api/thread_cpu_time.hpp"
#include "core/text.hpp"

namespace shoal::api {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t piece_bytes = std::size_t{64} << 10;
constexpr std::size_t most_reader_bytes = std::size_t{1} << 20;  // Of a request's body.
constexpr std::size_t most_shared_bytes = std::size_t{4} << 20;
constexpr auto longest_sharing = 2s;
constexpr auto guest_patience = 60s;  // For one piece of a download.

class ClientLeft : public Error {
 public:
  ClientLeft() : Error("the client has left") {}
};

/// Logs changes of definitions, erasures, and work that guests order. The owner's scripts order too much.
void note_change(const Route& route, const Json& request, Privilege privilege) {
  const Json* dry = request.find("dry_run");
  const bool is_guest = privilege != Privilege::manage;
  const bool matters = route.privilege == Privilege::manage || request.find("confirmed") ||
                       (is_guest && route.starts_programs && !(dry && *dry == true));
  if (route.method == "GET" || !matters) return;
  const Json* name = request.find("name");
  log(fmt::format("{}{:.100}{}", route.name, name ? ' ' + name->dump() : "",
                  is_guest ? ", through the shared URL" : ""));
}

/// Empty unless the client will take a reply that was made for another.
std::string sharing_key(const Route& route, const http::Request& request) {
  const bool takes_stale = request.headers.find("Cache-Control").value_or("").starts_with("max-stale");
  if (!takes_stale || route.method != "GET" || !route.run || !request.body.empty()) return {};
  return (takes_gzip(request.headers) ? "gzip " : "") + request.target;
}

}  // namespace

std::int64_t count_pending(campaign::Workspace& workspace) {
  const Json status = campaign::status(workspace, Json::Object{});
  std::int64_t pending = 0;
  for (const char* state : {"created", "submitted", "running"}) {
    pending += status.at(state).integer() + status.at("analyses").at(state).integer();
  }
  return pending;
}

/// A body in pieces, of which one is on its way while the next is made. Until the first is full, a fault
/// still gets its status.
class Service::Outlet {
 public:
  Outlet(Service& service, Operation& operation, http::Response& head)
      : service_(service), operation_(operation), head_(head) {}

  void write(std::string_view text) {
    if (!std::exchange(is_used_, true)) add_caution(head_.headers);
    if (gathered_.append(text).size() >= piece_bytes) send(std::exchange(gathered_, {}));
  }

  /// Returns whether there was such a body.
  bool close() {
    if (!is_used_) return false;
    if (!gathered_.empty()) send(std::move(gathered_));
    send({});
    await_taken();
    return true;
  }

 private:
  void await_taken() {
    if (!taken_.valid()) return;
    // A stalled download holds a thread and perhaps a snapshot, which only the owner may do for ever.
    if (service_.privilege_ != Privilege::manage &&
        taken_.wait_for(guest_patience) == std::future_status::timeout)
      throw ClientLeft();
    if (!taken_.get()) throw ClientLeft();
  }

  void send(std::string piece) {
    await_taken();
    const auto promise = std::make_shared<std::promise<bool>>();
    taken_ = promise->get_future();
    service_.loop_.post([&operation = operation_, head = head_, promise, piece = std::move(piece)] {
      if (!std::exchange(operation.is_streaming, true) &&
          !operation.exchange->start_stream(head.status, head.headers)) {
        operation.exchange.reset();
        return promise->set_value(false);
      }
      operation.exchange->stream(piece, [promise](bool taken) { promise->set_value(taken); });
    });
  }

  Service& service_;
  Operation& operation_;
  http::Response& head_;
  bool is_used_ = false;
  std::string gathered_;
  std::future<bool> taken_;
};

Service::Service(http::Loop& loop, Source& source, Privilege privilege, bool may_retire)
    : loop_(loop),
      source_(source),
      privilege_(privilege),
      may_retire_(may_retire),
      events_(loop, source, privilege, [this] { shared_.clear(); }) {}

void Service::handle(const std::shared_ptr<http::Exchange>& exchange) try {
  http::Request& request = exchange->request();
  const bool counts_as_use = !request.headers.find(onlooker_header);
  if (counts_as_use) last_used_ = std::chrono::steady_clock::now();
  if (leaving_) return exchange->reply(http::error_response(503, leaving_error, "the owner is leaving"));
  const Route& route = route_of(request);
  check_route(route, privilege_, request.headers);
  if (privilege_ == Privilege::read && request.body.size() > most_reader_bytes)
    throw InputError("a read-only server takes requests of up to {} MiB", most_reader_bytes >> 20);
  if (route.name == retire_route || route.name == events_route) {
    expect_no_keys(decode(route, request));
    return route.name == retire_route ? retire(*exchange) : events_.add(exchange);
  }
  const std::string key = sharing_key(route, request);
  if (join_shared(key, exchange)) return;
  if (operations_.size() >= most_operations) {
    return exchange->reply(http::error_response(
        503, "Overloaded", fmt::format("{} operations are in progress; try again later", most_operations)));
  }
  std::list<Operation> added;  // It joins the others only if its thread starts.
  const auto operation = added.insert(
      added.end(), {route, exchange, key.empty() ? nullptr : std::make_shared<SharedReply>(), counts_as_use});
  operation->thread =
      std::thread(&Service::perform, this, operation,
                  http::Request{{}, request.target, request.headers, std::move(request.body)});
  operations_.splice(operations_.end(), added);
  if (shared_.size() >= most_operations) shared_.clear();
  if (operation->shared) shared_[key] = operation->shared;
} catch (const std::exception&) {
  http::Response response = refusal();
  add_caution(response.headers);
  exchange->reply(std::move(response));
}

bool Service::join_shared(const std::string& key, const std::shared_ptr<http::Exchange>& exchange) {
  const auto found = shared_.find(key);
  if (found == shared_.end() || std::chrono::steady_clock::now() - found->second->asked > longest_sharing)
    return false;
  SharedReply& shared = *found->second;
  shared.response ? exchange->reply(*shared.response) : shared.waiting.push_back(exchange);
  return true;
}

void Service::leave() {
  leaving_ = true;
  events_.close();
  for (const Operation& operation : operations_) {
    if (privilege_ != Privilege::manage && operation.is_streaming && operation.exchange)
      operation.exchange->break_stream();
  }
  if (is_quiet()) loop_.stop();
}

void Service::retire(http::Exchange& exchange) {
  const auto matters = [](const Operation& each) { return each.route.method != "GET" || each.route.stream; };
  const bool idle =
      may_retire_ && std::ranges::none_of(operations_, matters) && count_pending(*source_.workspace()) == 0;
  exchange.reply({.body = Json(Json::Object{{"retired", idle}}).dump()});
  if (idle) leave();
}

void Service::perform(Handle operation, const http::Request& request) {
  http::Response response;
  try {
    response = answer(*operation, request);
  } catch (const std::exception&) {
    response = refusal();
  }
  loop_.post([this, operation, response = std::move(response), cost = thread_cpu_time()]() mutable {
    finish(operation, std::move(response), cost);
  });
}

http::Response Service::answer(Operation& operation, const http::Request& request) {
  const Route& route = operation.route;
  const Json fields = decode(route, request);
  check_request(route, privilege_, fields);
  Visit visit{source_, privilege_, request.headers};
  Outlet outlet(*this, operation, visit.response);
  visit.write = [&](std::string_view text) { outlet.write(text); };
  if (route.stream) {
    const Json* format = fields.find("format");
    const bool is_json = format && lower_case(format->dump()) == "\"json\"";
    visit.response.headers.add("Content-Type", is_json ? "application/json" : "text/csv; charset=utf-8");
    outlet.write({});
  }
  Json reply = route.serve ? route.serve(visit, fields) : source_.perform(route, fields, visit.write);
  if (outlet.close()) return {};
  note_change(route, fields, privilege_);
  if (!reply.is_null()) {
    visit.response.body = veiled(route, std::move(reply), privilege_).dump(Json::NonFinite::as_words);
    compress(visit.response, request.headers);
  }
  return std::move(visit.response);
}

/// Call it while handling an exception.
http::Response Service::refusal() const {
  try {
    throw;
  } catch (const Forbidden& error) {
    return http::error_response(403, "Forbidden", error.what());
  } catch (const campaign::NotFound& error) {
    return http::error_response(404, "NotFound", error.what());
  } catch (const campaign::NeedsConfirmation& error) {
    return http::error_response(409, "NeedsConfirmation", error.what());
  } catch (const WrongMethod& error) {
    http::Response response = http::error_response(405, "InvalidInput", error.what());
    response.headers.add("Allow", error.allowed);
    return response;
  } catch (const InputError& error) {
    return http::error_response(400, "InvalidInput", error.what());
  } catch (const ClientLeft& error) {
    return http::error_response(500, "Failed", error.what());
  } catch (const std::exception& error) {
    log(fmt::format("a request failed: {}", error.what()));
    // Such messages name files.
    return http::error_response(
        500, "Failed", privilege_ == Privilege::read ? "the server's log has the cause" : error.what());
  }
}

void Service::finish(Handle operation, http::Response response, std::chrono::nanoseconds cost) {
  operation->thread.join();
  if (operation->route.method != "GET") shared_.clear();
  add_caution(response.headers);
  if (const auto& shared = operation->shared) {
    events_.charge(cost);
    for (const auto& exchange : std::exchange(shared->waiting, {})) exchange->reply(response);
    if (response.status == 200 && response.body.size() <= most_shared_bytes) {
      shared->response = response;
    } else {
      std::erase_if(shared_, [&](const auto& entry) { return entry.second == shared; });
    }
  }
  if (!operation->is_streaming) {
    operation->exchange->reply(std::move(response));
  } else if (response.status != 200 && operation->exchange) {
    operation->exchange->break_stream();
  }
  if (operation->counts_as_use) last_used_ = std::chrono::steady_clock::now();
  operations_.erase(operation);
  if (leaving_) leave();
}

}  // namespace shoal::api
