#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/json.hpp"

namespace shoal::campaign {

struct Parameter {
  enum class Type { integer, real, string, object, selection };

  static constexpr std::size_t max_value_bytes = 1 << 20;

  std::string key;
  Type type = Type::real;
  std::optional<Json> default_value;
  std::string description;
  std::vector<std::string> options;

  bool is_numeric() const { return type == Type::integer || type == Type::real; }
  /// The value as it is stored. A string is read as text that a user typed. Throws InputError.
  Json cast(const Json& value) const;
};
using Parameters = std::vector<Parameter>;

/// Letters, digits and underscores.
bool is_plain_name(std::string_view name);

Parameters read_parameters(std::span<const Json> definitions);
Json to_json(const Parameters& parameters);
/// Throws InputError if there is no such parameter.
std::size_t place_of(const Parameters& parameters, std::string_view key);

/// The stored values by key: all, or those whose places are marked in `only`.
Json::Object named_values(const Parameters& parameters, std::string_view cells,
                          const std::vector<bool>& only = {});
/// A value as a simulator gets it on its command line.
std::string argument_for(const Json& value);

}  // namespace shoal::campaign
