// Between a route with its request, and HTTP.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "api/routes.hpp"
#include "core/text.hpp"
#include "http/url.hpp"

namespace shoal::api {
namespace {

std::vector<std::string_view> parts_of(std::string_view text, char separator) {
  std::vector<std::string_view> parts = split(text, separator);
  std::erase(parts, std::string_view());
  return parts;
}

std::vector<std::string_view> path_of(std::string_view target) {
  return parts_of(target.substr(0, target.find('?')), '/');
}

/// Makes one part of all that a final {path} stands for.
std::vector<std::string_view> fitted(std::vector<std::string_view> path,
                                     const std::vector<std::string_view>& pattern) {
  if (pattern.empty() || pattern.back() != "{path}" || path.size() <= pattern.size()) return path;
  path[pattern.size() - 1] = {path[pattern.size() - 1].begin(), path.back().end()};
  path.resize(pattern.size());
  return path;
}

/// The key that a part of a route's path stands for, if any.
std::string_view key_of(std::string_view part) {
  return part.starts_with('{') ? part.substr(1, part.size() - 2) : "";
}

/// A key that is repeated gives a list.
Json::Object read_query(std::string_view target) {
  const std::size_t mark = target.find('?');
  std::string query(mark == target.npos ? "" : target.substr(mark + 1));
  std::ranges::replace(query, '+', ' ');
  std::map<std::string, std::vector<std::string>> values;
  for (const std::string_view pair : parts_of(query, '&')) {
    const std::size_t equals = pair.find('=');
    values[http::percent_decoded(pair.substr(0, equals))].push_back(
        equals == pair.npos ? "true" : http::percent_decoded(pair.substr(equals + 1)));
  }
  Json::Object fields;
  for (const auto& [key, all] : values) fields.emplace_back(key, all.size() == 1 ? Json(all[0]) : Json(all));
  return fields;
}

}  // namespace

const Route& route_of(const http::Request& request) {
  const std::vector<std::string_view> path = path_of(request.target);
  const auto fits = [](std::string_view pattern, std::string_view part) {
    return pattern == part || !key_of(pattern).empty();
  };
  std::vector<std::string_view> methods;
  for (const Route& route : routes()) {
    const std::vector<std::string_view> pattern = path_of(route.path);
    if (!std::ranges::equal(pattern, fitted(path, pattern), fits)) continue;
    if (route.method == request.method) return route;
    methods.push_back(route.method);
  }
  if (methods.empty()) throw campaign::NotFound("there is no such route; GET /api lists them");
  throw WrongMethod(fmt::format("{}", fmt::join(methods, ", ")));
}

Json decode(const Route& route, const http::Request& request) {
  Json::Object fields = read_query(request.target);
  const std::vector<std::string_view> pattern = path_of(route.path);
  const std::vector<std::string_view> path = fitted(path_of(request.target), pattern);
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (const auto key = key_of(pattern[i]); !key.empty())
      fields.emplace_back(key, http::percent_decoded(path[i]));
  }
  Json body = request.body.empty() ? Json(Json::Object{}) : Json::parse(request.body);
  if (!body.is_object()) throw InputError("the body must be a JSON object");
  if (!fields.empty()) {
    fields.insert(fields.end(), body.object().begin(), body.object().end());
    body = std::move(fields);
  }
  std::vector<std::string_view> keys;
  for (const auto& [key, value] : body.object()) keys.push_back(key);
  std::ranges::sort(keys);
  if (const auto twice = std::ranges::adjacent_find(keys); twice != keys.end()) {
    throw InputError("the key \"{}\" is given twice", *twice);
  }
  return body;
}

http::Request encode(const Route& route, Json::Object request) {
  std::string target;
  for (const std::string_view part : path_of(route.path)) {
    const std::string_view key = key_of(part);
    if (key.empty()) {
      target.append("/").append(part);
      continue;
    }
    const auto field = std::ranges::find(request, key, &Json::Object::value_type::first);
    if (field == request.end() || field->second.string().empty()) throw InputError("the {} is missing", key);
    target.append("/").append(http::percent_encoded(field->second.string()));
    request.erase(field);
  }
  return {route.method,
          target.empty() ? "/" : target,
          {},
          Json(std::move(request)).dump(Json::NonFinite::as_words)};
}

}  // namespace shoal::api
