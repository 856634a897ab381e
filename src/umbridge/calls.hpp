#pragma once

#include <optional>
#include <string_view>

#include "core/model.hpp"
#include "http/listener.hpp"

namespace shoal::umbridge {

/// The calls of UM-Bridge 1.0. The first four are the operations, in their order. The last is shoal's own.
enum class Call {
  evaluate,
  gradient,
  apply_jacobian,
  apply_hessian,
  info,
  model_info,
  input_sizes,
  output_sizes,
  evaluate_batch,  ///< See batch.hpp.
};

constexpr Call call_for(Operation operation) {
  return static_cast<Call>(operation);
}

/// Nothing for a call that only asks about a model.
constexpr std::optional<Operation> operation_of(Call call) {
  if (call == Call::evaluate_batch) return Operation::evaluate;
  if (call >= Call::info) return std::nullopt;
  return static_cast<Operation>(call);
}

constexpr std::string_view method_of(Call call) {
  return call == Call::info ? "GET" : "POST";
}

std::string_view path_of(Call call);

/// The call that a client makes. If it is none of them, this answers the client and returns nothing.
/// That covers shared memory, which a server behind a balancer must not be offered. It also
/// standardises the body (see dialects.hpp), or refuses one that is no JSON object.
std::optional<Call> route(http::Exchange& exchange);

/// In its reply to /Info, a balancer states here how many requests it can run at once.
constexpr std::string_view slots_header = "Shoal-Slots";

}  // namespace shoal::umbridge
