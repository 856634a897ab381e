#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace shoal {

/// A JSON value. Objects keep their order, and doubles survive a round trip exactly.
/// The accessors throw InputError when the value has another type.
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;
  enum class NonFinite { as_null, as_words };  ///< The words are NaN, Infinity and -Infinity.

  static constexpr int max_depth = 64;

  Json() = default;
  Json(bool value) : value_(value) {}
  Json(double value) : value_(value) {}
  Json(std::integral auto value) : value_(static_cast<std::int64_t>(value)) {}
  Json(const char* value) : value_(std::string(value)) {}
  Json(std::string value) : value_(std::move(value)) {}
  Json(Array value) : value_(std::move(value)) {}
  Json(Object value) : value_(std::move(value)) {}
  template <class T>
  Json(const std::vector<T>& values) : value_(Array(values.begin(), values.end())) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  /// Also reads NaN and Infinity, and the nan and inf that Python and C print. Throws InputError.
  static Json parse(std::string_view text);
  /// The same for a file that a person or a simulator wrote, which may hold comments as in C++.
  static Json parse_with_comments(std::string_view text);
  std::string dump(NonFinite non_finite = NonFinite::as_null) const;
  std::string dump_indented() const;

  bool is_null() const { return holds<std::monostate>(); }
  bool is_bool() const { return holds<bool>(); }
  bool is_number() const { return holds<double>() || holds<std::int64_t>(); }
  bool is_integer() const { return holds<std::int64_t>(); }  ///< 2, but not 2.0.
  bool is_string() const { return holds<std::string>(); }
  bool is_array() const { return holds<Array>(); }
  bool is_object() const { return holds<Object>(); }

  bool boolean() const;
  double number() const;
  std::int64_t integer() const;  ///< Takes 2.0 as well as 2.
  const std::string& string() const;
  const Array& array() const;
  const Object& object() const;

  /// The member with this key, or nullptr if there is none or this is no object.
  const Json* find(std::string_view key) const;
  const Json& at(std::string_view key) const;

  bool operator==(const Json& other) const;

 private:
  template <class T>
  bool holds() const {
    return std::holds_alternative<T>(value_);
  }
  template <class T>
  const T& expect(std::string_view kind) const;
  template <class Writer>
  void write(Writer& writer, NonFinite non_finite) const;

  std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Object> value_;
};

/// The text with each bare nan or inf respelled as NaN or Infinity; nothing if it has none.
std::optional<std::string> respell_non_finite(std::string_view json);

}  // namespace shoal
