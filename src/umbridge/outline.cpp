#include "umbridge/outline.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/json.hpp"

namespace shoal::umbridge {
namespace {

bool is_space(char sign) {
  return sign == ' ' || sign == '\n' || sign == '\r' || sign == '\t';
}

/// True for brackets, quotes and the words null, NaN and Infinity; false within a list of finite numbers.
unsigned char stands_out(unsigned char sign) {
  // NOLINTNEXTLINE(readability-implicit-bool-conversion): without branches, the loop below is vectorised.
  return (sign == '"') | ((sign > 'E') & (sign != 'e'));
}

/// The first place from `at` on that stands out, or the end.
std::size_t skip_numbers(std::string_view text, std::size_t at) {
  constexpr std::size_t block = 64;
  while (at < text.size()) {
    for (const std::size_t end = std::min(at + block, text.size()); at < end; ++at) {
      if (stands_out(text[at]) != 0) return at;
    }
    for (; at + block <= text.size(); at += block) {
      unsigned char found = 0;
      for (std::size_t i = 0; i < block; ++i) found |= stands_out(text[at + i]);
      if (found != 0) break;
    }
  }
  return text.size();
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = opening + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

std::size_t size_of_value(std::string_view text, int depth_around) {
  const auto ends_word = [](char sign) {
    return sign == ',' || sign == ']' || sign == '}' || is_space(sign);
  };
  if (!text.starts_with('"') && !text.starts_with('[') && !text.starts_with('{')) {
    return std::ranges::find_if(text, ends_word) - text.begin();
  }
  int depth = depth_around;
  for (std::size_t at = 0; at < text.size(); at = skip_numbers(text, at + 1)) {
    const char sign = text[at];
    if (sign == '"') at = closing_quote(text, at);
    if (sign == '{' || sign == '[') ++depth;
    if (sign == '}' || sign == ']') --depth;
    if (depth > Json::max_depth) throw InputError("JSON is nested more than {} deep", Json::max_depth);
    if (depth == depth_around && at < text.size()) return at + 1;
  }
  return 0;
}

}  // namespace

std::string_view without_leading_space(std::string_view text) {
  return {std::ranges::find_if_not(text, is_space), text.end()};
}

bool take_sign(std::string_view& text, char sign) {
  text = without_leading_space(text);
  if (!text.starts_with(sign)) return false;
  text = without_leading_space(text.substr(1));
  return true;
}

std::string_view take_value(std::string_view& text) {
  const std::size_t size = size_of_value(text, 1);  // It is always inside a request or a batch.
  if (size == 0) throw InputError("invalid JSON: a value is missing or unfinished");
  return std::exchange(text, text.substr(size)).substr(0, size);
}

bool take_numbers(std::string_view& text) {
  if (!take_sign(text, '[')) return false;
  text.remove_prefix(skip_numbers(text, 0));
  return take_sign(text, ']');
}

Outline outline_of(std::string_view body) {
  if (!take_sign(body, '{')) throw InputError("the body must be a JSON object");
  Outline outline;
  for (bool first = true; !take_sign(body, '}'); first = false) {
    if (!first && !take_sign(body, ',')) throw InputError("invalid JSON: expected , or }} after a member");
    const std::string_view key = take_value(body);
    if (!key.starts_with('"') || !take_sign(body, ':'))
      throw InputError("invalid JSON: expected a key and a colon");
    const std::string_view value = take_value(body);
    if (key == R"("name")") outline.name = value;
    if (key == R"("config")") outline.config = value;
    if (key == R"("input")") outline.input = value;
    if (key == R"("sens")") outline.sens = value;
    if (key == R"("vec")") outline.vec = value;
  }
  if (!body.empty()) throw InputError("invalid JSON: there is text after the object");
  return outline;
}

}  // namespace shoal::umbridge
