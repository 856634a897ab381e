#include "campaign/fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/plain_number.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace shoal::campaign {
namespace {

constexpr double longest_seconds = 10 * 365 * 86'400;

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return plain_number<Number>(text);
}

std::optional<double> seconds_in(std::string_view text) {
  // Two parts are not taken: schedulers disagree on whether they are hours or minutes.
  if (const auto parts = split(text, ':'); parts.size() == 3) {
    double seconds = 0;
    for (const std::string_view part : parts) {
      const std::optional<double> number = decimal_in(part);
      if (!number || *number < 0) return std::nullopt;
      seconds = 60 * seconds + *number;
    }
    return seconds;
  }
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86'400}, {"", 1}}};
  for (const auto& [unit, seconds] : units) {
    if (!text.ends_with(unit)) continue;
    const auto number = decimal_in(trimmed(text.substr(0, text.size() - unit.size())));
    if (number) return *number * seconds;
  }
  return std::nullopt;
}

}  // namespace

Keys joined(std::initializer_list<Keys> lists) {
  Keys all;
  for (const Keys& keys : lists) all.insert(all.end(), keys.begin(), keys.end());
  return all;
}

std::optional<std::int64_t> integer_in(std::string_view text) {
  return number_in<std::int64_t>(text);
}

std::optional<double> decimal_in(std::string_view text) {
  const std::optional<double> number = number_in<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string text_of(const Json& value) {
  return value.is_string() ? value.string() : value.dump(Json::NonFinite::as_words);
}

std::size_t place_among(std::string_view what, std::string_view name,
                        std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, lower_case(name), lower_case);
  if (found == names.end()) throw InputError("{}", unknown_name(what, name, names));
  return found - names.begin();
}

Fields::Fields(const Json& object, const Keys& known) : object_(object) {
  for (const auto& [key, value] : object.object()) {
    if (std::ranges::find(known, key) == known.end()) throw InputError("{}", unknown_name("key", key, known));
    // A client's variable that was never set must not widen a choice to everything.
    if ((key == "ids" || key == "sets") && value.is_null())
      throw InputError("\"{}\" is null; leave it out to mean all", key);
    if (object.find(key) != &value) throw InputError("the key \"{}\" is given twice", key);
  }
}

const Json* Fields::find(std::string_view key) const {
  const Json* value = object_.find(key);
  return value && !value->is_null() ? value : nullptr;
}

std::string Fields::required(std::string_view key) const {
  std::string value = text(key);
  if (trimmed(value).empty()) throw InputError("\"{}\" is missing", key);
  return value;
}

std::string Fields::text(std::string_view key, std::string_view fallback) const {
  if (!has(key)) return std::string(fallback);
  std::string value = within(key, [&] { return find(key)->string(); });
  if (value.find('\0') != std::string::npos) throw InputError("{}: the text holds a NUL byte", key);
  return value;
}

bool Fields::flag(std::string_view key, bool fallback) const {
  if (!has(key)) return fallback;
  const std::string value = lower_case(text_of(*find(key)));
  if (value != "true" && value != "false" && value != "1" && value != "0") {
    throw InputError("{}: expected true or false but found {:.60}", key, value);
  }
  return value == "true" || value == "1";
}

std::optional<std::size_t> Fields::count(std::string_view key, std::size_t least, std::size_t most) const {
  if (!has(key)) return std::nullopt;
  const std::string text = text_of(*find(key));
  // A double, as in 1e6, would round a whole number of over 53 bits.
  const double real = decimal_in(text).value_or(-1);
  const bool is_whole = real == std::trunc(real) && std::abs(real) < 0x1p63;
  const std::int64_t number = integer_in(text).value_or(is_whole ? static_cast<std::int64_t>(real) : -1);
  if (std::cmp_less(number, least) || std::cmp_greater(number, most)) {
    throw InputError("{}: expected a whole number from {} to {} but found {:.60}", key, least, most, text);
  }
  return static_cast<std::size_t>(number);
}

std::optional<double> Fields::duration(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const std::string text = text_of(*find(key));
  const std::optional<double> seconds = seconds_in(lower_case(text));
  if (!seconds || *seconds <= 0 || *seconds > longest_seconds) {
    throw InputError("{}: expected a time such as 90s, 10m, 2h, 1d or 1:30:00 but found {:.60}", key, text);
  }
  return seconds;
}

std::optional<std::size_t> Fields::choice(std::string_view key,
                                          std::span<const std::string_view> names) const {
  if (!has(key)) return std::nullopt;
  return place_among(key, text_of(*find(key)), names);
}

std::span<const Json> Fields::list(std::string_view key) const {
  const Json* value = find(key);
  if (!value) return {};
  return value->is_array() ? std::span<const Json>(value->array()) : std::span(value, 1);
}

std::vector<std::string> Fields::texts(std::string_view key) const {
  std::vector<std::string> texts;
  for (const Json& item : list(key)) texts.push_back(text_of(item));
  return texts;
}

const Json::Object& Fields::members(std::string_view key) const {
  static const Json::Object none;
  return has(key) ? *within(key, [&] { return &find(key)->object(); }) : none;
}

}  // namespace shoal::campaign
