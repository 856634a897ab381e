#pragma once

#include <map>
#include <memory>

#include "api/routes.hpp"

// What each route takes and gives is written once, in shapes/*.txt. That makes the OpenAPI document, and
// decides what a client sees who may not manage: only keys that are described, and not marked above it.
//
//   Point = { x: number "What it is", name?: string | null, tags: [string], more: {*: any} }   # A comment.
//   Place = { ...Point, kind: 'town' | 'farm', folder: string @run, key: string @manage }
//   show_place, find_place { id: string } -> Place
//   draw_place { ...Point! } -> "image/png"
//
// The types are string, integer, number, boolean, null and any. A ? marks a key that may be absent, and a !
// after ...Name drops those marks. Alternatives are told apart by their JSON type.
namespace shoal::api {

struct Shape {
  enum class Kind {
    any,
    null,
    boolean,
    integer,
    number,
    string,
    word,
    media,
    list,
    map,
    object,
    either,
    named
  };
  struct Member;

  Kind kind = Kind::any;
  std::string text;          ///< The word, the media type or the name.
  std::vector<Shape> parts;  ///< The alternatives, or what a list or a map holds.
  std::vector<Member> members;
};

struct Shape::Member {
  std::string key;  ///< Empty for the members of another shape.
  Shape shape;
  bool is_optional = false;
  Privilege privilege = Privilege::read;
  std::string description;
};

struct Shapes {
  struct Signature {
    Shape request;
    Shape reply;
  };

  /// Throws Error for a fault in the notation.
  static Shapes read(std::string_view text);
  static const Shapes& of_api();

  const Shape& resolved(const Shape& shape) const;
  /// With those that it takes from other shapes. Of two with one key, the later counts.
  std::vector<Shape::Member> members_of(const Shape& shape, int depth = 0) const;
  /// Leaves out what the shape does not describe, and blanks what needs more than this privilege.
  Json veiled(const Json& value, const Shape& shape, Privilege privilege) const;

  std::map<std::string, Shape> types;
  std::map<std::string, Signature> signatures;  ///< By the name of the route.
};

/// The route's reply as a client with this privilege may see it.
Json veiled(const Route& route, Json reply, Privilege privilege);

Json openapi_document();

}  // namespace shoal::api
