#include "core/numeral.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "core/text.hpp"

namespace shoal {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view typeset_minus = "\xE2\x88\x92";
/// Beside points and commas: apostrophes, and the spaces that do not break. A plain space parts two numbers.
constexpr std::array<std::string_view, 7> separators{
    ".", ",", "'", "\xE2\x80\x99", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89"};

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

std::size_t leading_digits(std::string_view text) {
  return std::ranges::find_if_not(text, is_digit) - text.begin();
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// As in 1 to 999: what may stand before the first separator.
bool is_first_group(std::string_view text, std::size_t length) {
  return length >= 1 && length <= 3 && text.front() != '0';
}

std::optional<Numeral> parse_ungrouped(std::string_view text) {
  const std::size_t length = leading_digits(text);
  const bool has_mark = length < text.size() && (text[length] == '.' || text[length] == ',');
  std::optional<double> value = parse_plain(text);
  if (!value && has_mark) {
    std::string plain(text);
    plain[length] = '.';
    std::ranges::replace_if(plain, [](char letter) { return letter == 'D' || letter == 'd'; }, 'e');
    value = parse_plain(plain);
  }
  if (!value) return std::nullopt;
  return Numeral{.value = *value,
                 .mark = has_mark ? text[length] : '\0',
                 .may_be_whole = has_mark && is_first_group(text, length) && text.size() == length + 4 &&
                                 leading_digits(text.substr(length + 1)) == 3};
}

std::optional<Numeral> parse_grouped(std::string_view text) {
  const std::size_t length = leading_digits(text);
  if (!is_first_group(text, length)) return std::nullopt;
  std::string plain(text.substr(0, length));
  text.remove_prefix(length);
  const auto* const found =
      std::ranges::find_if(separators, [&](std::string_view each) { return text.starts_with(each); });
  if (found == separators.end()) return std::nullopt;
  for (; text.starts_with(*found); text.remove_prefix(3)) {
    text.remove_prefix(found->size());
    if (leading_digits(text) != 3) return std::nullopt;
    plain += text.substr(0, 3);
  }
  const bool is_fraction = text.size() > 1 && (text.front() == '.' || text.front() == ',') &&
                           text.find_first_not_of(digits, 1) == std::string_view::npos;
  if (!text.empty() && !is_fraction) return std::nullopt;
  std::optional<Numeral> numeral = parse_ungrouped(plain += text);
  if (numeral) numeral->separator = *found == "." || *found == "," ? found->front() : ' ';
  return numeral;
}

}  // namespace

std::optional<Numeral> parse_numeral(std::string_view text) {
  const bool is_negative = text.starts_with('-') || text.starts_with(typeset_minus);
  if (is_negative || text.starts_with('+')) {
    text.remove_prefix(text.starts_with(typeset_minus) ? typeset_minus.size() : 1);
  }
  if (text.starts_with('-')) return std::nullopt;
  std::optional<Numeral> numeral = parse_ungrouped(text);
  if (!numeral) numeral = parse_grouped(text);
  if (numeral && is_negative) numeral->value = -numeral->value;
  return numeral;
}

bool is_missing(std::string_view cell) {
  constexpr auto words =
      std::to_array<std::string_view>({"", "-", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "missing",
                                       "inf", "-inf", "infinity", "-infinity"});
  return std::ranges::count(words, lower_case(cell)) > 0;
}

}  // namespace shoal
