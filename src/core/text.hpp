#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

/// Lowers ASCII letters and leaves every other byte alone.
inline std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lowered;
}

/// The pieces between separators. A separator at the end begins no further piece.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Without white space at either end.
std::string_view trimmed(std::string_view text);

/// Whether it is exactly so many digits, in lower case.
bool is_hexadecimal(std::string_view text, std::size_t digits);

/// As in "1 run" and "2 runs".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace shoal
