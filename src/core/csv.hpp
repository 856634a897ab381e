#pragma once

#include <string>
#include <string_view>

namespace shoal {

inline bool looks_like_formula(std::string_view text) {
  return text.find_first_of("=+-@\t\r") == 0;
}

/// Text as one cell of a CSV file. An apostrophe goes before what a spreadsheet would run as a formula.
inline std::string csv_cell(std::string_view text) {
  const bool is_formula = looks_like_formula(text);
  if (!is_formula && text.find_first_of(",;\"\t\r\n") == text.npos && !text.starts_with(' ') &&
      !text.ends_with(' ')) {
    return std::string(text);
  }
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace shoal
