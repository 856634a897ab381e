#include "api/service.hpp"

#include <algorithm>
#include <future>

#include "api/log.hpp"
#include "core/text.hpp"

namespace shoal::api {
namespace {

constexpr std::size_t piece_bytes = std::size_t{64} << 10;

class ClientLeft : public Error {
 public:
  ClientLeft() : Error("the client has left") {}
};

/// Call it while handling an exception.
http::Response refusal() {
  try {
    throw;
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
    return http::error_response(500, "Failed", error.what());
  }
}

/// Replies hold users' text, and their URL may hold the token.
void add_caution(http::Headers& headers) {
  headers.add("Cache-Control", "no-store");
  headers.add("X-Content-Type-Options", "nosniff");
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

void Service::handle(const std::shared_ptr<http::Exchange>& exchange) try {
  last_used_ = std::chrono::steady_clock::now();
  if (leaving_) return exchange->reply(http::error_response(503, leaving_error, "the owner is leaving"));
  if (operations_.size() >= most_operations) {
    return exchange->reply(http::error_response(
        503, "Overloaded", fmt::format("{} operations are in progress; try again later", most_operations)));
  }
  const Route& route = route_of(exchange->request());
  if (route.name == retire_route) return retire(*exchange);
  std::list<Operation> added;  // It joins the others only if its thread starts.
  const auto operation = added.insert(added.end(), {route, exchange});
  http::Request request{.target = exchange->request().target, .body = std::move(exchange->request().body)};
  operation->thread = std::thread(&Service::perform, this, operation, std::move(request));
  operations_.splice(operations_.end(), added);
} catch (const std::exception&) {
  exchange->reply(refusal());
}

void Service::leave() {
  leaving_ = true;
  if (is_quiet()) loop_.stop();
}

void Service::retire(http::Exchange& exchange) {
  const auto matters = [](const Operation& each) {
    return each.route.privilege != Privilege::read || each.route.stream;
  };
  const bool idle =
      may_retire_ && std::ranges::none_of(operations_, matters) && count_pending(workspace_) == 0;
  exchange.reply({.body = Json(Json::Object{{"retired", idle}}).dump()});
  if (idle) leave();
}

void Service::perform(Handle operation, const http::Request& request) {
  http::Response response;
  try {
    const Json fields = decode(operation->route, request);
    if (operation->route.stream) {
      stream(*operation, fields);
    } else {
      response.body = operation->route.run(workspace_, fields).dump(Json::NonFinite::as_words);
    }
  } catch (const std::exception&) {
    response = refusal();
  }
  loop_.post([this, operation, response = std::move(response)]() mutable {
    finish(operation, std::move(response));
  });
}

/// One piece is on its way while the next is made. Until the first is full, a fault still gets its status.
void Service::stream(Operation& operation, const Json& request) {
  const Json* format = request.find("format");
  http::Headers headers;
  headers.add("Content-Type", format && lower_case(format->dump()) == "\"json\"" ? "application/json"
                                                                                 : "text/csv; charset=utf-8");
  add_caution(headers);

  std::future<bool> taken;
  const auto await_taken = [&] {
    if (taken.valid() && !taken.get()) throw ClientLeft();
  };
  const auto send = [&](std::string piece) {
    await_taken();
    const auto promise = std::make_shared<std::promise<bool>>();
    taken = promise->get_future();
    loop_.post([&operation, headers, promise, piece = std::move(piece)] {
      if (!std::exchange(operation.is_streaming, true) && !operation.exchange->start_stream(headers)) {
        operation.exchange.reset();
        return promise->set_value(false);
      }
      operation.exchange->stream(piece, [promise](bool gone) { promise->set_value(gone); });
    });
  };

  std::string gathered;
  operation.route.stream(workspace_, request, [&](std::string_view text) {
    if (gathered.append(text).size() >= piece_bytes) send(std::exchange(gathered, {}));
  });
  if (!gathered.empty()) send(std::move(gathered));
  send({});
  await_taken();
}

void Service::finish(Handle operation, http::Response response) {
  operation->thread.join();
  if (!operation->is_streaming) {
    add_caution(response.headers);
    operation->exchange->reply(std::move(response));
  } else if (response.status != 200 && operation->exchange) {
    operation->exchange->break_stream();
  }
  operations_.erase(operation);
  last_used_ = std::chrono::steady_clock::now();
  if (leaving_) leave();
}

}  // namespace shoal::api
