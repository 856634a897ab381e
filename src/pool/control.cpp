#include "pool/control.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "pool/status.hpp"
#include "umbridge/codec.hpp"

namespace shoal::pool {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_change_bytes = 64 << 10;

constexpr std::string_view method_for(std::string_view path) {
  return path == join_path || path == leave_path ? "POST" : "GET";
}

Verdict reply_to(std::shared_ptr<http::Exchange> exchange) {
  return [exchange = std::move(exchange)](const std::optional<std::string>& failure) {
    exchange->reply(failure ? http::error_response(409, "ServerRefused", *failure)
                            : http::Response{.body = "{}"});
  };
}

void refuse(http::Exchange& exchange, const InputError& error) {
  exchange.reply(http::error_response(400, "InvalidInput", error.what()));
}

}  // namespace

bool Control::handle(const std::shared_ptr<http::Exchange>& exchange) {
  std::string_view path = exchange->request().target;
  while (path.starts_with("//")) path.remove_prefix(1);
  if (path != join_path && path != leave_path && path != status_path && path != metrics_path) return false;

  if (exchange->request().method != method_for(path)) {
    auto refusal =
        http::error_response(405, "InvalidInput", fmt::format("{} takes {}", path, method_for(path)));
    refusal.headers.add("Allow", method_for(path));
    exchange->reply(refusal);
  } else if (path == metrics_path) {
    http::Response response{.body = metrics_of(router_)};
    response.headers.add("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    exchange->reply(response);
  } else if (exchange->admission() == http::Admission::network) {
    exchange->reply(http::error_response(
        403, "Forbidden", fmt::format("{} is for the balancer's owner, or needs its token", path)));
  } else if (path == status_path) {
    exchange->reply({.body = status_of(router_).dump()});
  } else {
    begin_change(exchange, path == join_path);
  }
  return true;
}

void Control::begin_change(const std::shared_ptr<http::Exchange>& exchange, bool joins) try {
  if (exchange->request().body.size() > max_change_bytes)
    throw InputError("the body is over {} bytes", max_change_bytes);
  const Json body = Json::parse(exchange->request().body);
  Route* const joined = joins ? &pool_to_join(body) : nullptr;
  const auto look_up = [text = body.at("url").string()] { return http::Url::resolve(text); };
  changes_.push_back({exchange, joined, std::async(std::launch::async | std::launch::deferred, look_up)});
  finish_changes();
} catch (const InputError& error) {
  refuse(*exchange, error);
}

Route& Control::pool_to_join(const Json& body) {
  const Json* name = body.find("pool");
  if (!name && router_.routes().size() == 1) return router_.routes().front();
  std::vector<std::string> names;
  for (Route& route : router_.routes()) {
    if (name && route.relay.options().name == name->string()) return route;
    names.push_back(route.relay.options().name);
  }
  if (names.size() == 1) throw InputError("there is only one pool: name none");
  throw InputError("name one of the pools: {}", fmt::join(names, ", "));
}

void Control::finish_changes() {
  changes_.remove_if([this](Change& change) {
    const bool ready = change.url.wait_for(0s) != std::future_status::timeout;
    if (ready) finish(change);
    return ready;
  });
  if (!changes_.empty()) poll_.after(2ms, [this] { finish_changes(); });
}

void Control::finish(Change& change) try {
  const http::Url url = change.url.get();
  for (Route& route : router_.routes()) {
    if (!route.relay.fleet().has(url) || &route == change.joined) continue;
    if (change.joined) throw InputError("{} is in the pool {}", url.text(), route.relay.options().name);
    return route.relay.fleet().leave(url, reply_to(change.exchange));
  }
  if (!change.joined) throw InputError("no server has joined or been listed as {}", url.text());
  change.joined->relay.fleet().join(url, id_, reply_to(change.exchange));
} catch (const InputError& error) {
  refuse(*change.exchange, error);
}

Json call_control(std::string_view balancer, std::string_view path, const Json& body) {
  const http::Url url = http::Url::resolve(http::with_token_filled_in(balancer));
  const std::string text = body.is_null() ? "" : body.dump();
  http::Loop loop;
  http::Client client(loop, url);
  http::Answer answer;
  client.send(method_for(path), path, text, [&](http::Answer& given) {
    answer = std::move(given);
    loop.stop();
  });
  loop.run_interruptibly();
  if (answer.fault != http::Fault::none) throw Error("no answer from {}: {}", url.text(), answer.cause);
  const int status = answer.response.status;
  if (status == 200) return Json::parse(answer.response.body);
  if (status == 404) throw InputError("{} is no shoal balancer", url.text());
  const Json error = Json::parse(umbridge::as_protocol_error(answer.response).body).at("error");
  if (status == 400 || status == 403) throw InputError("{}", error.at("message").string());
  throw Error("{}", error.at("message").string());
}

}  // namespace shoal::pool
