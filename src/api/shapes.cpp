#include "api/shapes.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/embedded_file.hpp"

namespace shoal::embedded {
std::span<const EmbeddedFile> api_shapes();
}

namespace shoal::api {
namespace {

using Kind = Shape::Kind;

class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  Shapes shapes() {
    Shapes all;
    while (skip_blanks(), !rest_.empty()) {
      std::vector<std::string> names{name()};
      if (take("=")) {
        if (!all.types.emplace(names[0], shape()).second) fail("a name that is not taken");
        continue;
      }
      while (take(",")) names.push_back(name());
      Shapes::Signature signature{.request = shape()};
      expect("->");
      signature.reply = shape();
      for (const std::string& route : names) {
        if (!all.signatures.emplace(route, signature).second) fail("a route that is not yet described");
      }
    }
    return all;
  }

 private:
  Shape shape() {
    Shape either{.kind = Kind::either, .parts = {single()}};
    while (take("|")) either.parts.push_back(single());
    return either.parts.size() == 1 ? either.parts[0] : either;
  }

  Shape single() {
    if (take("'")) return {Kind::word, until('\'')};
    if (take("\"")) return {Kind::media, until('"')};
    if (take("[")) return holding(Kind::list, "]");
    if (take("{")) return take("*:") ? holding(Kind::map, "}") : object();
    constexpr std::array plain{"any", "null", "boolean", "integer", "number", "string"};  // As in Kind.
    const std::string given = name();
    const auto place = std::ranges::find(plain, given);
    return {place == plain.end() ? Kind::named : static_cast<Kind>(place - plain.begin()), given};
  }

  Shape holding(Kind kind, std::string_view end) {
    Shape holder{.kind = kind, .parts = {shape()}};
    expect(end);
    return holder;
  }

  Shape object() {
    Shape object{Kind::object};
    for (; !take("}"); take(",")) {
      Shape::Member& member = object.members.emplace_back();
      if (take("...")) {
        member.shape = single();
        member.is_optional = !take("!");
        continue;
      }
      member.key = name();
      member.is_optional = take("?");
      expect(":");
      member.shape = shape();
      member.privilege = take("@run")      ? Privilege::run
                         : take("@manage") ? Privilege::manage
                                           : Privilege::read;
      if (take("\"")) member.description = until('"');
    }
    return object;
  }

  std::string name() {
    skip_blanks();
    std::size_t size = 0;
    while (size < rest_.size() &&
           (std::isalnum(static_cast<unsigned char>(rest_[size])) || rest_[size] == '_'))
      ++size;
    if (size == 0) fail("a name");
    return std::string(std::exchange(rest_, rest_.substr(size)).substr(0, size));
  }

  std::string until(char end) {
    const std::size_t size = rest_.find(end);
    if (size == rest_.npos) fail("a closing quote");
    return std::string(std::exchange(rest_, rest_.substr(size + 1)).substr(0, size));
  }

  void skip_blanks() {
    for (;; rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()))) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size()));
      if (!rest_.starts_with('#')) return;
    }
  }

  bool take(std::string_view sign) {
    skip_blanks();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) fail(sign);
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    throw Error("the API's shapes need {} before: {:.60}", wanted, rest_);
  }

  std::string_view rest_;
};

Json blank_like(const Json& value) {
  if (value.is_string()) return "";
  if (value.is_array()) return Json::Array{};
  return value.is_object() ? Json(Json::Object{}) : Json();
}

/// The shape that this value has, or null. It tells only lists and objects from the rest.
const Shape* fitting(const Shapes& shapes, const Shape& given, const Json& value) {
  const Shape& shape = shapes.resolved(given);
  for (const Shape& part : shape.kind == Kind::either ? std::span(shape.parts) : std::span<const Shape>()) {
    if (const Shape* found = fitting(shapes, part, value)) return found;
  }
  const bool fits =
      shape.kind == Kind::any ||
      (value.is_array() ? shape.kind == Kind::list : shape.kind == Kind::map || shape.kind == Kind::object);
  return fits ? &shape : nullptr;
}

}  // namespace

Shapes Shapes::read(std::string_view text) {
  Shapes shapes = Reader(text).shapes();
  const auto flatten = [&](const auto& self, Shape& shape, int depth = 0) -> void {
    if (depth > Json::max_depth) throw Error("one of the API's shapes holds itself");
    if (shape.kind == Kind::object) shape.members = shapes.members_of(shape);
    shapes.resolved(shape);
    for (Shape& part : shape.parts) self(self, part, depth + 1);
    for (Shape::Member& member : shape.members) self(self, member.shape, depth + 1);
  };
  for (auto& [name, shape] : shapes.types) flatten(flatten, shape);
  for (auto& [name, signature] : shapes.signatures) {
    flatten(flatten, signature.request);
    flatten(flatten, signature.reply);
  }
  return shapes;
}

const Shapes& Shapes::of_api() {
  static const Shapes shapes = [] {
    std::string text;
    for (const EmbeddedFile& file : embedded::api_shapes()) text.append(file.content) += '\n';
    return read(text);
  }();
  return shapes;
}

const Shape& Shapes::resolved(const Shape& shape) const {
  const Shape* meant = &shape;
  for (std::size_t steps = 0; meant->kind == Kind::named; ++steps) {
    const auto found = types.find(meant->text);
    if (found == types.end()) throw Error("the API's shapes lack {}", meant->text);
    if (steps == types.size()) throw Error("the API's shape {} is defined by itself", meant->text);
    meant = &found->second;
  }
  return *meant;
}

std::vector<Shape::Member> Shapes::members_of(const Shape& shape, int depth) const {
  if (depth > Json::max_depth) throw Error("one of the API's shapes takes members from itself");
  std::vector<Shape::Member> all;
  for (const Shape::Member& own : resolved(shape).members) {
    for (Shape::Member member : own.key.empty() ? members_of(own.shape, depth + 1) : std::vector{own}) {
      member.is_optional &= own.is_optional;
      std::erase_if(all, [&](const Shape::Member& earlier) { return earlier.key == member.key; });
      all.push_back(std::move(member));
    }
  }
  return all;
}

Json Shapes::veiled(const Json& value, const Shape& given, Privilege privilege) const {
  if (!value.is_array() && !value.is_object()) return value;
  const Shape* shape = fitting(*this, given, value);
  if (!shape) return blank_like(value);
  if (shape->kind == Kind::any) return value;
  if (value.is_array()) {
    Json::Array items;
    for (const Json& item : value.array()) items.push_back(veiled(item, shape->parts[0], privilege));
    return items;
  }
  Json::Object shown;
  for (const auto& [key, item] : value.object()) {
    if (shape->kind == Kind::map) {
      shown.emplace_back(key, veiled(item, shape->parts[0], privilege));
    } else if (const auto member = std::ranges::find(shape->members, key, &Shape::Member::key);
               member != shape->members.end()) {
      shown.emplace_back(
          key, member->privilege > privilege ? blank_like(item) : veiled(item, member->shape, privilege));
    }
  }
  return shown;
}

Json veiled(const Route& route, Json reply, Privilege privilege) {
  if (privilege == Privilege::manage) return reply;
  const Shapes& shapes = Shapes::of_api();
  const auto signature = shapes.signatures.find(route.name);
  if (signature == shapes.signatures.end()) throw Error("the route {} is not described", route.name);
  return shapes.veiled(reply, signature->second.reply, privilege);
}

}  // namespace shoal::api
