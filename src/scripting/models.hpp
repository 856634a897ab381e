#pragma once

#include "scripting/channel.hpp"

// UM-Bridge for scripts. To them a point, an output and a derivative are each one flat vector.
namespace shoal::scripting {

/// Evaluates the "model" at "url" with "config" at each of "rows" points. The reply has the sizes of its
/// "inputs" and "outputs", the "failures", and the outputs as bytes, with NaN for each point that failed.
Message evaluate_points(const Json& request, std::string_view points);

/// Serves the request's "models" on its "port", and sends the script their URL. The script then answers for
/// them: solves on `solves`, and sizes on `questions`, which therefore never wait for a solve.
[[noreturn]] void serve_models(const Json& request, Channel& solves, Channel& questions);

}  // namespace shoal::scripting
