#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/json.hpp"

// Conditions on records as Mongoid writes them, such as {"v.x": {"$gt": 1}, "status": "finished"}.
namespace shoal::scripting {

/// Gives a record's field by its name, so that only those that are asked for need be read.
using FieldReader = std::function<Json(std::string_view)>;

/// A field, and keys or indices within it.
class FieldPath {
 public:
  explicit FieldPath(std::string_view dotted);

  const std::vector<std::string>& keys() const { return keys_; }
  /// Null if the record has nothing there.
  Json in(const FieldReader& record) const;

 private:
  std::vector<std::string> keys_;
};

/// A total order: null, NaN, numbers, text, objects, lists, booleans. 1 equals 1.0.
std::weak_ordering compare(const Json& one, const Json& other);

class Selector {
 public:
  /// All of these must hold. Throws InputError.
  explicit Selector(std::span<const Json> conditions);

  bool takes(const FieldReader& record) const;
  /// The only texts that this field may have, if a condition lists them.
  std::optional<std::vector<std::string>> choices_for(std::string_view field) const;
  std::vector<FieldPath> paths() const;

 private:
  enum class Relation : std::uint8_t { among, not_among, exists, above, at_least, below, at_most };
  struct Test {
    FieldPath path;
    Relation relation;
    Json::Array operands;  ///< Sorted.

    bool holds_for(const Json& value) const;
  };

  void add_test(const std::string& field, std::string_view sign, const Json& operand);

  std::vector<Test> tests_;
  std::vector<std::vector<Selector>> alternatives_;  // One of each list must hold.
};

}  // namespace shoal::scripting
