#include "study/model_identity.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "core/files.hpp"
#include "core/random.hpp"

namespace shoal::study {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_hashed_bytes = 256 << 20;

/// The words of a shell command that may name what it reads. The targets of > are left out.
std::vector<std::string> input_words(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  bool is_output = false;
  for (const char letter : std::string(command) + ' ') {
    if (quote ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote ? '\0' : letter;
    } else if (quote || std::string_view(" \t\n=;&|()<>").find(letter) == std::string_view::npos) {
      words.back() += letter;
    } else {
      if (!words.back().empty()) {
        if (std::exchange(is_output, false)) words.pop_back();
        words.emplace_back();
      }
      is_output = is_output || letter == '>';
    }
  }
  words.pop_back();
  return words;
}

bool is_readable_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), R_OK) == 0;
}

std::optional<fs::path> find_file(const std::string& word, const fs::path& directory) {
  if (is_readable_file(directory / word)) return directory / word;
  if (word == "shoal") return "/proc/self/exe";  // Servers find this program first.
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (is_readable_file(fs::path(folder) / word)) return fs::path(folder) / word;
  }
  return std::nullopt;
}

std::string digest(const fs::path& file) {
  if (const auto size = fs::file_size(file); size > max_hashed_bytes) {
    return fmt::format("{} bytes, written at {}", size, fs::last_write_time(file).time_since_epoch().count());
  }
  return fmt::format("{:016x}", hash_bytes(read_file(file, max_hashed_bytes)));
}

}  // namespace

std::string model_identity(const ProblemFile& file, std::size_t level) {
  const LevelEntry& entry = file.levels[level];
  const auto& solved = std::get<infer::Solved>(file.problem.levels[level].source);
  Json::Object files;
  for (const std::string& word : input_words(entry.servers.command)) {
    if (const auto named = find_file(word, file.path.parent_path())) files.emplace_back(word, digest(*named));
  }
  return Json(Json::Object{{"serve", entry.servers.command},
                           {"url", entry.servers.urls},
                           {"files", files},
                           {"name", solved.model},
                           {"config", solved.config},
                           {"fingerprint", entry.fingerprint}})
      .dump(Json::NonFinite::as_words);
}

}  // namespace shoal::study
