#include "hosts/script.hpp"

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

}  // namespace shoal::hosts
