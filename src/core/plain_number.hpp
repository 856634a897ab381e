#pragma once

#include <charconv>
#include <optional>
#include <string_view>

// Numbers as programs write them: no plus sign, blanks or decimal comma.
namespace shoal {

/// Nothing unless all of the text is one number that fits the type. An integer may take a base.
template <class Number, class... Base>
std::optional<Number> plain_number(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// The number with which the text begins, or else the fallback.
template <class Number>
Number leading_number(std::string_view text, Number fallback = 0) {
  std::from_chars(text.data(), text.data() + text.size(), fallback);
  return fallback;
}

}  // namespace shoal
