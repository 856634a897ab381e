#include "umbridge/calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "umbridge/dialects.hpp"

namespace shoal::umbridge {
namespace {

constexpr std::array<std::string_view, 9> paths = {"/Evaluate",     "/Gradient",    "/ApplyJacobian",
                                                   "/ApplyHessian", "/Info",        "/ModelInfo",
                                                   "/InputSizes",   "/OutputSizes", "/EvaluateBatch"};

std::optional<Call> with_standard_body(Call call, http::Exchange& exchange) try {
  if (call != Call::info && call != Call::evaluate_batch) standardise(exchange.request().body);
  return call;
} catch (const InputError& error) {
  reply(exchange, call, http::error_response(400, "InvalidInput", error.what()));
  return std::nullopt;
}

}  // namespace

std::string_view path_of(Call call) {
  return paths.at(static_cast<std::size_t>(call));
}

std::optional<Call> route(http::Exchange& exchange) {
  const http::Request& request = exchange.request();
  std::string_view path = request.target;
  while (path.starts_with("//")) path.remove_prefix(1);  // From a URL that ends in a slash.

  if (const auto* found = std::ranges::find(paths, path); found != paths.end()) {
    const auto call = static_cast<Call>(found - paths.begin());
    if (request.method == method_of(call)) return with_standard_body(call, exchange);
    http::Response refusal =
        http::error_response(405, "InvalidInput", fmt::format("{} takes {}", path, method_of(call)));
    refusal.headers.add("Allow", method_of(call));
    exchange.reply(refusal);
  } else if (path == "/TestShMem") {
    exchange.reply({.body = "{}"});  // The client finds its segment untouched, and falls back on JSON.
  } else if (path.ends_with("ShMem")) {
    exchange.reply(http::error_response(400, "UnsupportedFeature", "shared memory is not offered"));
  } else {
    exchange.reply(http::error_response(404, "NotFound", "UM-Bridge has no such call; try /Info"));
  }
  return std::nullopt;
}

}  // namespace shoal::umbridge
