#include "hosts/script.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace shoal::hosts {

std::string word(std::string_view text) {
  std::string quoted = "$'";
  for (const unsigned char byte : text) {
    if (byte == 0) throw InputError("a command or a name cannot hold a NUL character");
    if (byte == '\'' || byte == '\\') {
      quoted += {'\\', static_cast<char>(byte)};
    } else if (byte == '\n') {
      quoted += "\\n";
    } else if (byte < ' ' || byte > '~') {
      quoted += fmt::format("\\{:03o}", byte);
    } else {
      quoted += static_cast<char>(byte);
    }
  }
  return quoted + '\'';
}

std::string words(const std::vector<std::string>& texts) {
  std::string line;
  for (const std::string& text : texts) line += (line.empty() ? "" : " ") + word(text);
  return line;
}

std::string command_after(std::string_view setup, const std::vector<std::string>& command) {
  const std::string before = setup.empty() ? "" : fmt::format("eval -- {} || exit\n", word(setup));
  return fmt::format("{}exec -- {}", before, words(command));
}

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

}  // namespace shoal::hosts
