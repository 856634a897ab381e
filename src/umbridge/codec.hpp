#pragma once

#include <optional>
#include <string>

#include "core/evaluator.hpp"
#include "http/message.hpp"
#include "umbridge/calls.hpp"

// UM-Bridge's bodies, to and from shoal's types. A non-finite number is written as NaN or Infinity.
namespace shoal::umbridge {

using Result = decltype(Outcome::result);

// What a client sends and reads.

std::string encode_request(const Request& request);
/// The body for /InputSizes and /OutputSizes.
std::string encode_question(const std::string& model, const Json& config);
/// Never throws for what a server sent: a reply that makes no sense is an InvalidOutput.
Result decode_result(Operation operation, const http::Response& response);
/// Whether the error blames the request and not the model.
bool is_callers_fault(const ModelError& error);
/// Throws InputError if the model or its config was refused, and Error for any other failure.
Sizes decode_sizes(Call call, const http::Response& response);
/// The same for what a model supports.
std::vector<Operation> decode_operations(const http::Response& response);
/// Why this reply to /Info is not that of a UM-Bridge 1.0 server; nothing if it is.
std::optional<std::string> fault_in_info(const http::Response& response);

// What a server reads and sends. The readers throw InputError.

Json decode_config(const Json& body);
/// Also takes MATLAB's bare number for a vector, R's boxed numbers and quoted "NaN", and null for NaN.
Vector vector_from(const Json& value);
Vectors vectors_from(const Json& value);
Request decode_request(Operation operation, const Json& body);
http::Response encode_result(Operation operation, const Result& result);
http::Response encode_error(const ModelError& error);
http::Response encode_error(const WorkerLost& lost);

// What stands between them.

/// Whether a reply's body, at a glance, holds neither an error nor a non-finite number.
bool is_plain_output(std::string_view body);
/// Whether a reply is an error in the protocol's own form.
bool is_protocol_error(const http::Response& response);
/// Puts a failure in that form, as the stock servers do not for an exception. `detail` is appended.
http::Response as_protocol_error(const http::Response& response, std::string_view detail = {});

}  // namespace shoal::umbridge
