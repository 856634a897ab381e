#include "campaign/parameters.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "campaign/cells.hpp"
#include "campaign/fields.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace shoal::campaign {
namespace {

using Type = Parameter::Type;

constexpr std::size_t max_parameters = 1000;
constexpr std::array<std::string_view, 5> type_names{"Integer", "Float", "String", "Object", "Selection"};

Json as_integer(const Json& value) {
  if (!value.is_string()) return value.integer();
  if (const auto whole = integer_in(value.string())) return *whole;
  throw InputError("\"{:.60}\" is not a whole number of up to 18 digits", value.string());
}

Json as_real(const Json& value) {
  const std::optional<double> real = value.is_string() ? decimal_in(value.string()) : value.number();
  if (!real || !std::isfinite(*real)) throw InputError("\"{:.60}\" is not a finite number", text_of(value));
  return *real + 0.0;  // -0.0 equals 0.0, so they must be one set.
}

Json as_string(const Json& value) {
  if (value.is_null() || value == Json("")) throw InputError("the value is empty");
  return text_of(value);
}

Parameter read_parameter(const Json& definition) {
  const Fields fields(definition, {"key", "type", "default", "description", "options"});
  Parameter parameter{.key = fields.required("key"), .description = fields.text("description")};
  if (!is_plain_name(parameter.key) || parameter.key == "_seed") {
    throw InputError("\"{:.60}\" cannot be a key: use letters, digits and underscores, but not _seed",
                     parameter.key);
  }
  within(parameter.key, [&] {
    parameter.type = static_cast<Type>(place_among("type", fields.required("type"), type_names));
    if (parameter.type != Type::selection) return;
    for (const std::string& lines : fields.texts("options")) {
      for (const std::string_view line : split(lines, '\n')) {
        if (!trimmed(line).empty()) parameter.options.emplace_back(trimmed(line));
      }
    }
    if (parameter.options.empty()) throw InputError("a Selection needs options");
  });
  if (parameter.type == Type::selection) {
    parameter.default_value = parameter.options.front();
  } else if (fields.has("default") && *fields.find("default") != Json("")) {
    parameter.default_value = within("default", [&] { return parameter.cast(*fields.find("default")); });
  }
  return parameter;
}

/// As Ruby prints it.
std::string float_text(double value) {
  const double size = std::abs(value);
  const bool has_exponent = size != 0 && (size < 1e-4 || (size >= 1e15 && size == std::trunc(size)));
  std::array<char, 40> digits{};
  const auto format = has_exponent ? std::chars_format::scientific : std::chars_format::fixed;
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value, format).ptr);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

}  // namespace

Json Parameter::cast(const Json& value) const {
  return within(key, [&]() -> Json {
    if (type == Type::integer) return as_integer(value);
    if (type == Type::real) return as_real(value);
    Json cast = type != Type::object ? as_string(value)
                : value.is_string()  ? Json::parse(value.string())
                                     : value;
    const std::string text = text_of(cast);
    if (text.size() > max_value_bytes)
      throw InputError("a value may have at most {} MiB", max_value_bytes >> 20);
    if (text.find('\0') != std::string::npos) throw InputError("no command can be given a NUL byte");
    if (type == Type::object && cast.dump() != cast.dump(Json::NonFinite::as_words)) {
      throw InputError("a value may hold only finite numbers");
    }
    if (type == Type::selection && std::ranges::find(options, text) == options.end()) {
      throw InputError("\"{:.60}\" is not one of: {}", text, fmt::join(options, ", "));
    }
    return cast;
  });
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() <= 100 && std::ranges::all_of(name, [](char letter) {
    return letter == '_' || (letter > 0 && std::isalnum(letter) != 0);
  });
}

Parameters read_parameters(std::span<const Json> definitions) {
  if (definitions.size() > max_parameters)
    throw InputError("there may be at most {} parameters", max_parameters);
  Parameters parameters;
  for (const Json& definition : definitions) {
    Parameter parameter = read_parameter(definition);
    if (std::ranges::count(parameters, parameter.key, &Parameter::key) > 0) {
      throw InputError("two parameters are named {}", parameter.key);
    }
    parameters.push_back(std::move(parameter));
  }
  return parameters;
}

Json to_json(const Parameters& parameters) {
  Json::Array definitions;
  for (const Parameter& parameter : parameters) {
    Json default_value = parameter.default_value;
    // Read again, an Object's text is parsed.
    if (parameter.type == Type::object && default_value.is_string()) default_value = default_value.dump();
    Json::Object definition{{"key", parameter.key},
                            {"type", std::string(type_names[static_cast<std::size_t>(parameter.type)])},
                            {"default", default_value},
                            {"description", parameter.description}};
    if (parameter.type == Type::selection) definition.emplace_back("options", parameter.options);
    definitions.emplace_back(std::move(definition));
  }
  return definitions;
}

std::size_t place_of(const Parameters& parameters, std::string_view key) {
  const auto found = std::ranges::find(parameters, key, &Parameter::key);
  if (found != parameters.end()) return found - parameters.begin();
  Keys keys;
  for (const Parameter& parameter : parameters) keys.emplace_back(parameter.key);
  throw InputError("{}", unknown_name("parameter", key, keys));
}

Json::Object named_values(const Parameters& parameters, std::string_view cells,
                          const std::vector<bool>& only) {
  Json::Object values;
  Cell cell;
  for (CellReader reader(cells); reader.next(cell) && cell.column < parameters.size();) {
    if (only.empty() || only[cell.column]) values.emplace_back(parameters[cell.column].key, cell.value());
  }
  return values;
}

std::string argument_for(const Json& value) {
  if (value.is_number() && !value.is_integer()) return float_text(value.number());
  if (!value.is_array()) return text_of(value);
  std::vector<std::string> items;
  for (const Json& item : value.array()) items.push_back(item.is_string() ? item.dump() : argument_for(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace shoal::campaign
