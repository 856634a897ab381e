#include "umbridge/codec.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"

namespace shoal::umbridge {
namespace {

constexpr std::size_t max_numbers = 20'000'000;  // More than a body holds, unless they have few digits.
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr const char* worker_lost = "WorkerLost";

double number_from(const Json& value) {
  if (value.is_number()) return value.number();
  if (value.is_null()) return not_a_number;  // How C++ and MATLAB write any non-finite number.
  if (value.is_array() && value.array().size() == 1) return number_from(value.array().front());
  if (value == "NaN" || value == "NA") return not_a_number;
  if (value == "Inf" || value == "-Inf") return value == "Inf" ? infinity : -infinity;
  return value.number();
}

std::size_t count_from(const Json& value) {
  if (value.integer() < 0) throw InputError("expected a count or an index but found {}", value.integer());
  return value.integer();
}

/// Reads one member, and names it if it is wrong.
template <class Convert>
auto member(const Json& body, std::string_view key, Convert convert) {
  const Json& value = body.at(key);
  try {
    return convert(value);
  } catch (const InputError& error) {
    throw InputError("{}: {}", key, error.what());
  }
}

const char* first_input_key(Operation operation) {
  return operation == Operation::apply_hessian ? "inWrt1" : "inWrt";
}

std::optional<ModelError> stated_error(const Json& body) {
  const Json* error = body.find("error");
  const Json* type = error ? error->find("type") : nullptr;
  const Json* message = error ? error->find("message") : nullptr;
  if (!type || !message || !type->is_string() || !message->is_string()) return std::nullopt;
  return ModelError{type->string(), message->string()};
}

std::optional<ModelError> stated_error(const http::Response& response) try {
  return stated_error(Json::parse(response.body));
} catch (const InputError&) {
  return std::nullopt;
}

ModelError unstated_error(const http::Response& response) {
  // The C++ server puts an exception's text in a header. Statuses past 500 come from proxies, and like
  // a refusal of access they say nothing about the point.
  std::string_view text = response.headers.find("EXCEPTION_WHAT").value_or(response.body);
  // The Python server's page is the same for every exception.
  if (text == "500 Internal Server Error\n\nServer got itself in trouble") text = {};
  const bool from_model = response.status <= 400 || response.status == 422 || response.status == 500;
  return {from_model ? "ModelFailed" : worker_lost,
          fmt::format("the server answered with status {}{}{:.500}", response.status,
                      text.empty() ? "" : ": ", text)};
}

ModelError error_in(const http::Response& response) {
  const auto stated = stated_error(response);
  if (!stated) return unstated_error(response);
  // A refusal of access, or for want of room, says nothing about the point.
  return response.status == 403 || response.status == 503 ? ModelError{worker_lost, stated->message}
                                                          : *stated;
}

Result failure(ModelError error) {
  if (error.type == worker_lost) return WorkerLost{std::move(error.message)};
  return error;
}

/// Reads the reply to a question about a model.
template <class Read>
auto decode_answer(Call call, const http::Response& response, Read read) {
  if (response.status != 200 || is_protocol_error(response)) {
    const ModelError error = error_in(response);
    if (error.type == worker_lost) throw Error("{}", error.message);
    throw InputError("{}", error.message);
  }
  try {
    return read(Json::parse(response.body));
  } catch (const InputError& error) {
    throw Error("the server's reply to {} makes no sense: {}", path_of(call), error.what());
  }
}

}  // namespace

Vector vector_from(const Json& value) {
  if (value.is_number() || value.is_null()) return {number_from(value)};
  Vector vector(value.array().size());
  std::ranges::transform(value.array(), vector.begin(), number_from);
  return vector;
}

Vectors vectors_from(const Json& value) {
  Vectors vectors(value.array().size());
  std::ranges::transform(value.array(), vectors.begin(), vector_from);
  return vectors;
}

std::string encode_request(const Request& request) {
  Json::Object body{{"name", request.model}, {"config", request.config}};
  body.emplace_back("input", request.inputs);
  if (const Operation operation = request.operation; operation != Operation::evaluate) {
    const Derivative& wanted = request.derivative;
    body.emplace_back("outWrt", wanted.out_wrt);
    body.emplace_back(first_input_key(operation), wanted.in_wrt);
    if (operation == Operation::apply_hessian) body.emplace_back("inWrt2", wanted.in_wrt2);
    if (operation != Operation::apply_jacobian) body.emplace_back("sens", wanted.sens);
    if (operation != Operation::gradient) body.emplace_back("vec", wanted.vec);
  }
  return Json(std::move(body)).dump(Json::NonFinite::as_words);
}

std::string encode_question(const std::string& model, const Json& config) {
  return Json(Json::Object{{"name", model}, {"config", config}}).dump(Json::NonFinite::as_words);
}

Result decode_result(Operation operation, const http::Response& response) try {
  if (response.status != 200) return failure(error_in(response));
  const Json body = Json::parse(response.body);
  if (auto error = stated_error(body)) return failure(std::move(*error));
  if (operation == Operation::evaluate) return member(body, "output", vectors_from);
  return Vectors{member(body, "output", vector_from)};
} catch (const InputError& error) {
  return ModelError{"InvalidOutput", fmt::format("the server's reply makes no sense: {}", error.what())};
}

Sizes decode_sizes(Call call, const http::Response& response) {
  return decode_answer(call, response, [&](const Json& body) {
    const Json::Array& listed = body.at(call == Call::input_sizes ? "inputSizes" : "outputSizes").array();
    Sizes sizes(listed.size());
    std::ranges::transform(listed, sizes.begin(), count_from);
    if (std::ranges::any_of(sizes, [](std::size_t size) { return size > max_numbers; }) ||
        total(sizes) > max_numbers)
      throw InputError("a model may have at most {} inputs, and as many outputs", max_numbers);
    return sizes;
  });
}

std::vector<Operation> decode_operations(const http::Response& response) {
  return decode_answer(Call::model_info, response, [](const Json& body) {
    std::vector<Operation> operations;
    for (const Call call : {Call::evaluate, Call::gradient, Call::apply_jacobian, Call::apply_hessian}) {
      const Json* supported = body.at("support").find(path_of(call).substr(1));
      if (supported && *supported == true) operations.push_back(*operation_of(call));
    }
    return operations;
  });
}

std::optional<std::string> fault_in_info(const http::Response& response) try {
  if (response.status != 200) return error_in(response).message;
  const double version = Json::parse(response.body).at("protocolVersion").number();
  if (version != 1.0) return fmt::format("it speaks version {} of UM-Bridge, not 1.0", version);
  return std::nullopt;
} catch (const InputError& error) {
  return fmt::format("its reply to /Info is not UM-Bridge's: {}", error.what());
}

Json decode_config(const Json& body) {
  const Json* config = body.find("config");
  if (!config || config->is_null() || *config == Json::Array{}) return Json::Object{};
  return *config;
}

Request decode_request(Operation operation, const Json& body) {
  Request request{.model = body.at("name").string(),
                  .inputs = member(body, "input", vectors_from),
                  .config = decode_config(body),
                  .operation = operation};
  if (operation == Operation::evaluate) return request;
  Derivative& wanted = request.derivative;
  wanted.out_wrt = member(body, "outWrt", count_from);
  wanted.in_wrt = member(body, first_input_key(operation), count_from);
  if (operation == Operation::apply_hessian) wanted.in_wrt2 = member(body, "inWrt2", count_from);
  if (operation != Operation::apply_jacobian) wanted.sens = member(body, "sens", vector_from);
  if (operation != Operation::gradient) wanted.vec = member(body, "vec", vector_from);
  return request;
}

http::Response encode_result(Operation operation, const Result& result) {
  if (const auto* error = std::get_if<ModelError>(&result)) return encode_error(*error);
  if (const auto* lost = std::get_if<WorkerLost>(&result)) return encode_error(*lost);
  const auto& outputs = std::get<Vectors>(result);
  Json::Object body;
  body.emplace_back("output", operation == Operation::evaluate ? Json(outputs) : Json(outputs.at(0)));
  return {.body = Json(std::move(body)).dump(Json::NonFinite::as_words)};
}

bool is_callers_fault(const ModelError& error) {
  return error.type == "InvalidInput" || error.type == "ModelNotFound" || error.type == "UnsupportedFeature";
}

http::Response encode_error(const ModelError& error) {
  const int status = is_callers_fault(error) ? 400 : error.type == worker_lost ? 503 : 500;
  return http::error_response(status, error.type, error.message);
}

http::Response encode_error(const WorkerLost& lost) {
  return encode_error(ModelError{worker_lost, lost.message});
}

bool is_plain_output(std::string_view body) {
  // "error" and every spelling have one of these letters, and {"output": finite numbers} has none.
  return std::ranges::none_of(std::string_view("nNIr"),
                              [&](char each) { return body.find(each) != body.npos; });
}

bool is_protocol_error(const http::Response& response) {
  return stated_error(response).has_value();
}

http::Response as_protocol_error(const http::Response& response, std::string_view detail) {
  ModelError error = error_in(response);
  error.message += detail;
  return encode_error(error);
}

}  // namespace shoal::umbridge
