#include "core/printable.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace shoal {
namespace {

std::string spelled(std::string_view text, std::string_view line_feed, std::string_view tab) {
  const auto is_plain = [&](unsigned char letter) {
    return (letter >= ' ' && letter < 0x7f) || (letter == '\n' && line_feed == "\n");
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string shown;
  for (const unsigned char letter : text) {
    const bool is_c1 = letter >= 0x80 && letter < 0xa0 && shown.ends_with('\xc2');  // U+0080 to U+009F.
    if (is_c1) shown.pop_back();
    if (letter == '\n' || letter == '\t') {
      shown += letter == '\n' ? line_feed : tab;
    } else if (letter < ' ' || letter == 0x7f || is_c1) {
      shown += fmt::format("\\u{:04x}", letter);
    } else {
      shown += static_cast<char>(letter);
    }
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view text) {
  return spelled(text, "\n", "\t");
}

std::string printable_line(std::string_view text) {
  return spelled(text, "\\n", "\\t");
}

}  // namespace shoal
