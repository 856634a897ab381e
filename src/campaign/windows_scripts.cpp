#include "campaign/windows_scripts.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace shoal::campaign {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_words = 20;

/// Near enough to how a shell splits it.
std::vector<std::string> first_words(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char letter : command) {
    if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
    } else if (quote != 0 || std::string_view(" \t\n;&|<>").find(letter) == std::string_view::npos) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      if (words.size() == most_words) break;
      words.emplace_back();
    }
  }
  return words;
}

fs::path file_named(const std::string& word, const jobs::Program& program, const fs::path& directory) {
  for (const std::string_view variable : {"$SHOAL_SOURCE_DIR/", "${SHOAL_SOURCE_DIR}/"}) {
    if (word.starts_with(variable)) return fs::path(program.source_dir) / word.substr(variable.size());
  }
  const char* home = std::getenv("HOME");
  return home && word.starts_with("~/") ? fs::path(home) / word.substr(2) : directory / word;
}

}  // namespace

std::string windows_script_in(const jobs::Program& program, const fs::path& directory, int status) {
  const bool could_not_start = status == 126 || status == 127;
  if (!could_not_start && status != 2) return "";  // 2 is a shell's syntax error.
  for (const std::string& word : first_words(program.command)) {
    const fs::path file = file_named(word, program, directory);
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) continue;
    std::array<char, 256> bytes{};
    std::ifstream(file).getline(bytes.data(), bytes.size());
    const std::string_view line = bytes.data();
    const bool is_for_a_shell =
        file.extension() == ".sh" || (line.starts_with("#!") && line.ends_with("sh\r"));
    const bool has_mark = line.starts_with("\xEF\xBB\xBF#!");
    if (has_mark ||
        (line.ends_with('\r') && (is_for_a_shell || (could_not_start && line.starts_with("#!"))))) {
      return fmt::format("{} has {}; convert it with dos2unix", word,
                         has_mark ? "a byte order mark" : "Windows line ends");
    }
  }
  return "";
}

}  // namespace shoal::campaign
