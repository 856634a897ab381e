#include "umbridge/dialects.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "umbridge/codec.hpp"
#include "umbridge/outline.hpp"

namespace shoal::umbridge {
namespace {

enum class Dialect { standard, cpp, r, matlab, julia };

Dialect dialect_of(const http::Request& request) {
  const std::string_view agent = request.headers.find("User-Agent").value_or("");
  if (agent.starts_with("cpp-httplib")) return Dialect::cpp;
  if (agent.starts_with("httr2")) return Dialect::r;
  if (agent.starts_with("MATLAB")) return Dialect::matlab;
  return agent.starts_with("HTTP.jl") ? Dialect::julia : Dialect::standard;
}

bool is_list_of_vectors(std::string_view text) {
  if (!take_sign(text, '[')) return false;
  while (!take_sign(text, ']')) {
    take_sign(text, ',');
    if (!take_numbers(text)) return false;
  }
  return true;
}

bool is_empty_config(std::string_view text) {
  return text == "null" || (take_sign(text, '[') && take_sign(text, ']'));
}

/// R's JSON reader knows no bare spelling. These are the strings that it writes itself.
Json in_r_spelling(const Json& value) {
  if (value.is_array()) {
    Json::Array items(value.array().size());
    std::ranges::transform(value.array(), items.begin(), in_r_spelling);
    return items;
  }
  if (std::isfinite(value.number())) return value;
  return std::isnan(value.number()) ? "NaN" : value.number() > 0 ? "Inf" : "-Inf";
}

http::Response with_readable_numbers(Operation operation, Dialect dialect, http::Response response) {
  const Result result = decode_result(operation, response);
  const auto* outputs = std::get_if<Vectors>(&result);
  if (!outputs) return encode_result(operation, result);
  const auto finite = [](const Vector& vector) {
    return std::ranges::all_of(vector, [](double value) { return std::isfinite(value); });
  };
  if (std::ranges::all_of(*outputs, finite)) return response;
  if (dialect == Dialect::cpp) {
    return encode_error(
        ModelError{"InvalidOutput", "the output holds NaN or infinity, which the C++ client cannot read"});
  }
  if (dialect != Dialect::r) return encode_result(operation, result);
  const Json output = operation == Operation::evaluate ? Json(*outputs) : Json(outputs->front());
  return {.body = Json(Json::Object{{"output", in_r_spelling(output)}}).dump()};
}

}  // namespace

void standardise(std::string& body) {
  const Outline outline = outline_of(body);
  std::vector<std::pair<std::string_view, std::string>> edits;
  const auto rewrite = [&](std::string_view member, auto read) {
    try {
      edits.emplace_back(member, Json(read(Json::parse(member))).dump(Json::NonFinite::as_words));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the server will say what is wrong with it.
    }
  };
  if (!outline.input.empty() && !is_list_of_vectors(outline.input)) rewrite(outline.input, vectors_from);
  for (const std::string_view vector : {outline.sens, outline.vec}) {
    if (std::string_view rest = vector; !rest.empty() && !take_numbers(rest)) rewrite(vector, vector_from);
  }
  if (is_empty_config(outline.config)) edits.emplace_back(outline.config, "{}");
  if (edits.empty()) return;

  std::ranges::sort(edits, {}, [](const auto& edit) { return edit.first.begin(); });
  std::string edited;
  const char* copied = body.data();
  for (const auto& [member, text] : edits) {
    edited.append(copied, member.begin()).append(text);
    copied = member.end();
  }
  body = std::move(edited.append(body, copied - body.data()));
}

void adapt(Call call, const http::Request& request, http::Response& response) {
  const auto operation = operation_of(call);
  if (operation && call != Call::evaluate_batch && response.status == 200 &&
      !is_plain_output(response.body)) {
    response = with_readable_numbers(*operation, dialect_of(request), std::move(response));
  }
  if (response.status == 200) return;
  // Each of these clients reads the error's text under one status only.
  const Dialect dialect = dialect_of(request);
  if (dialect == Dialect::matlab) response.status = 400;
  if (dialect == Dialect::julia) response.status = 200;
}

void reply(http::Exchange& exchange, Call call, http::Response&& response) {
  adapt(call, exchange.request(), response);
  exchange.reply(std::move(response));
}

}  // namespace shoal::umbridge
