#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/json.hpp"

namespace shoal::campaign {

using Keys = std::vector<std::string_view>;

Keys joined(std::initializer_list<Keys> lists);

/// An optional sign and digits. Nothing for other text, or past 64 bits.
std::optional<std::int64_t> integer_in(std::string_view text);
/// A finite decimal number with an optional exponent.
std::optional<double> decimal_in(std::string_view text);
/// A string as it is, and anything else as JSON.
std::string text_of(const Json& value);

/// Runs `work`, and puts the context before the message of any InputError.
template <class Work>
auto within(std::string_view context, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", context, error.what());
  }
}

/// Reads a request or a definition. Null counts as absent. Since a URL's query holds only text, a number or a
/// boolean may come as text, and a list as its only item.
class Fields {
 public:
  /// The object must outlive this. Throws InputError for a key that is not known, or that comes twice.
  Fields(const Json& object, const Keys& known);

  const Json* find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key) != nullptr; }

  std::string required(std::string_view key) const;  ///< Text that is not empty.
  std::string text(std::string_view key, std::string_view fallback = {}) const;
  bool flag(std::string_view key, bool fallback = false) const;
  std::optional<std::size_t> count(std::string_view key, std::size_t least, std::size_t most) const;
  /// A positive number of seconds, or text such as 90s, 10m, 2h, 1d or 1:30:00.
  std::optional<double> duration(std::string_view key) const;
  /// The place among the names, in any letter case.
  std::optional<std::size_t> choice(std::string_view key, std::span<const std::string_view> names) const;
  std::span<const Json> list(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;
  const Json::Object& members(std::string_view key) const;

 private:
  const Json& object_;
};

/// The place of `name` among `names`, in any letter case. Throws InputError, calling it a `what`.
std::size_t place_among(std::string_view what, std::string_view name,
                        std::span<const std::string_view> names);

}  // namespace shoal::campaign
