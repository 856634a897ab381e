#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shoal::hosts {

/// A line that shell.sh prints: "<tag> <call> <kind> <text>".
struct ReplyLine {
  std::size_t call = 0;
  char kind = 0;  ///< o for output, e for errors, b for bytes in base64, and s for the exit status.
  std::string_view text;
};

/// Nothing for any other line, such as a profile prints.
std::optional<ReplyLine> reply_in(std::string_view line, std::string_view tag);
/// The output or the errors that a line's text stands for.
std::string unescaped(std::string_view text);

}  // namespace shoal::hosts
