#include "hosts/reply_line.hpp"

#include <charconv>

namespace shoal::hosts {

std::optional<ReplyLine> reply_in(std::string_view line, std::string_view tag) {
  if (!line.starts_with(tag) || !line.substr(tag.size()).starts_with(' ')) return std::nullopt;
  line.remove_prefix(tag.size() + 1);
  std::size_t call = 0;
  line.remove_prefix(std::from_chars(line.data(), line.data() + line.size(), call).ptr - line.data());
  if (line.size() < 3) return std::nullopt;
  return ReplyLine{call, line[1], line.substr(3)};
}

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%') {
      plain += text.substr(i, 3) == "%0A" ? '\n' : '%';
      i += 2;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

}  // namespace shoal::hosts
