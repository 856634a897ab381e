#include "core/text.hpp"

#include <algorithm>

namespace shoal {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(pieces.back().size() + 1, text.size()));
  }
  return pieces;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

bool is_hexadecimal(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == text.npos;
}

std::string counted(std::int64_t count, std::string_view noun) {
  std::string singular = std::to_string(count) + ' ' + std::string(noun);
  if (count == 1) return singular;
  return noun == "analysis" ? std::to_string(count) + " analyses" : singular + 's';
}

}  // namespace shoal
