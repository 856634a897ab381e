#include <algorithm>

#include "api/shapes.hpp"
#include "core/text.hpp"

namespace shoal::api {
namespace {

using Kind = Shape::Kind;
using Object = Json::Object;

constexpr const char* introduction =
    "A request is one JSON object, gathered from the path, the query and the body. A number or a boolean may "
    "come as text, a list of one as its item, and a list as a repeated key of the query. Null counts as "
    "absent. "
    "Results may hold NaN and Infinity. `x-privilege` is the access level that an operation needs; on a "
    "property, the level below which it is blank.";

Json object_of(std::string key, Json value) {
  return Object{{std::move(key), std::move(value)}};
}

Object schema_of(const Shape& shape);

Object schema_of(const Shape::Member& member) {
  Object schema = schema_of(member.shape);
  if (!member.description.empty()) schema.emplace_back("description", member.description);
  if (member.privilege != Privilege::read) schema.emplace_back("x-privilege", name_of(member.privilege));
  return schema;
}

Object schema_of(const std::vector<Shape::Member>& members) {
  Object properties;
  Json::Array required;
  for (const Shape::Member& member : members) {
    properties.emplace_back(member.key, schema_of(member));
    if (!member.is_optional) required.emplace_back(member.key);
  }
  return {{"type", "object"},
          {"properties", properties},
          {"required", required},
          {"additionalProperties", false}};
}

Object schema_of(const Shape& shape) {
  if (shape.kind == Kind::any) return {};
  if (shape.kind == Kind::named) return {{"$ref", "#/components/schemas/" + shape.text}};
  if (shape.kind == Kind::word) return {{"type", "string"}, {"const", shape.text}};
  if (shape.kind == Kind::list) return {{"type", "array"}, {"items", schema_of(shape.parts[0])}};
  if (shape.kind == Kind::map)
    return {{"type", "object"}, {"additionalProperties", schema_of(shape.parts[0])}};
  if (shape.kind == Kind::object) return schema_of(shape.members);
  if (shape.kind != Kind::either) return {{"type", shape.text}};
  const bool are_words =
      std::ranges::all_of(shape.parts, [](const Shape& part) { return part.kind == Kind::word; });
  Json::Array choices;
  for (const Shape& part : shape.parts)
    choices.push_back(are_words ? Json(part.text) : Json(schema_of(part)));
  return are_words ? Object{{"type", "string"}, {"enum", choices}} : Object{{"anyOf", choices}};
}

Object content_of(const Shape& reply) {
  Object content;
  Shape json{Kind::either};
  for (const Shape& part : reply.kind == Kind::either ? reply.parts : std::vector{reply}) {
    if (part.kind == Kind::media) {
      content.emplace_back(part.text, Object{});
    } else {
      json.parts.push_back(part);
    }
  }
  if (!json.parts.empty())
    content.emplace_back("application/json",
                         object_of("schema", schema_of(json.parts.size() == 1 ? json.parts[0] : json)));
  return content;
}

Object operation_of(const Route& route, const Shapes& shapes, const Shapes::Signature& signature) {
  const bool has_body = route.method == "POST" || route.method == "PATCH";
  Json::Array parameters;
  std::vector<Shape::Member> body;
  for (const Shape::Member& member : shapes.members_of(signature.request)) {
    const bool in_path = route.path.find('{' + member.key + '}') != std::string::npos;
    if (has_body && !in_path) {
      body.push_back(member);
      continue;
    }
    parameters.emplace_back(Object{{"name", member.key},
                                   {"in", in_path ? "path" : "query"},
                                   {"required", in_path || !member.is_optional},
                                   {"schema", schema_of(member)}});
  }
  const std::string topic =
      route.path.size() > 5 ? route.path.substr(5, route.path.find_first_of("/.", 5) - 5) : "server";
  const Object responses{{"200", Object{{"description", "Done"}, {"content", content_of(signature.reply)}}},
                         {"default", object_of("$ref", "#/components/responses/Refusal")}};
  Object operation{{"operationId", route.name},  {"summary", route.summary},
                   {"tags", std::vector{topic}}, {"x-privilege", name_of(route.privilege)},
                   {"parameters", parameters},   {"responses", responses}};
  if (has_body)
    operation.emplace_back("requestBody",
                           object_of("content", content_of({.kind = Kind::object, .members = body})));
  return operation;
}

}  // namespace

Json openapi_document() {
  const Shapes& shapes = Shapes::of_api();
  std::map<std::string, Object> paths;
  for (const Route& route : routes()) {
    const auto signature = shapes.signatures.find(route.name);
    if (signature != shapes.signatures.end())
      paths[route.path].emplace_back(lower_case(route.method),
                                     operation_of(route, shapes, signature->second));
  }
  Object schemas;
  for (const auto& [name, shape] : shapes.types) schemas.emplace_back(name, schema_of(shape));
  const Object refusal{{"description", "Nothing was done"},
                       {"content", content_of({Kind::named, "Refusal"})}};
  const Object components{
      {"schemas", schemas},
      {"responses", object_of("Refusal", refusal)},
      {"securitySchemes", object_of("token", Object{{"type", "http"}, {"scheme", "bearer"}})}};
  return Object{
      {"openapi", "3.1.0"},
      {"info", Object{{"title", "shoal"}, {"version", SHOAL_VERSION}, {"description", introduction}}},
      {"servers", std::vector{object_of("url", "..")}},
      {"security", std::vector{object_of("token", Json::Array{})}},
      {"paths", Object(paths.begin(), paths.end())},
      {"components", components}};
}

}  // namespace shoal::api
