#include "study/model_identity.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include "core/files.hpp"
#include "core/random.hpp"
#include "http/access.hpp"
#include "study/simulator_model.hpp"

namespace shoal::study {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_script_bytes = 1 << 20;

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

/// Adds a file and, as it may import them, those of its kind beside it whose names it mentions.
void add_file(const std::string& name, const fs::path& file, std::map<std::string, Json>& digests) {
  if (!digests.emplace(name, digest(file)).second || !file.has_extension() ||
      fs::file_size(file) > max_script_bytes)
    return;
  std::string text = read_file(file, max_script_bytes);
  std::ranges::replace_if(
      text, [](unsigned char letter) { return !std::isalnum(letter) && letter != '_'; }, ' ');
  std::istringstream stream(text);
  const std::set<std::string> words(std::istream_iterator<std::string>(stream), {});
  std::error_code ignored;
  for (const fs::path& other : fs::directory_iterator(file.parent_path(), ignored)) {
    // The problem file is TOML too, and its comments are no part of the model.
    if (other.extension() == file.extension() && other.extension() != ".toml" &&
        words.contains(other.stem()) && is_readable_file(other)) {
      add_file(fs::path(name).replace_filename(other.filename()), other, digests);
    }
  }
}

}  // namespace

SimulatorModel* ServedModel::simulator() const {
  return dynamic_cast<SimulatorModel*>(solved.evaluator);
}

bool is_readable_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), R_OK) == 0;
}

std::string digest(const fs::path& file, std::size_t most_bytes) {
  if (const auto size = fs::file_size(file); size > most_bytes) {
    return fmt::format("{} bytes, written at {}", size, fs::last_write_time(file).time_since_epoch().count());
  }
  return fmt::format("{:016x}", hash_bytes(read_file(file, most_bytes)));
}

bool is_log(const fs::path& file) {
  const fs::path ending = file.extension();
  return ending == ".log" || ending == ".err" || (ending == ".out" && access(file.c_str(), X_OK) != 0);
}

bool is_version_of(const std::string& first, const std::string& second) {
  const Json one = Json::parse(first);
  const Json other = Json::parse(second);
  return one.at("name") == other.at("name") && one.at("config") == other.at("config");
}

std::string first_difference(const std::string& before, const std::string& now) {
  const auto changed_key = [](const Json& earlier, const Json& later) -> std::optional<std::string> {
    for (const auto& [key, value] : later.object()) {
      if (!earlier.find(key) || *earlier.find(key) != value) return key;
    }
    return std::nullopt;
  };
  const Json earlier = Json::parse(before);
  const Json later = Json::parse(now);
  const std::string key = changed_key(earlier, later).value_or("files");
  if (key != "files") return fmt::format("its \"{}\"", key);
  return changed_key(earlier.at("files"), later.at("files")).value_or("the set of its files");
}

std::string model_identity(const ServedModel& model) {
  const LevelEntry& entry = model.entry();
  if (const SimulatorModel* simulator = model.simulator()) {
    Json::Object identity = simulator->identity(model.solved.config);
    identity.insert(
        identity.end(),
        {{"name", model.solved.model}, {"config", model.solved.config}, {"fingerprint", entry.fingerprint}});
    return Json(identity).dump(Json::NonFinite::as_words);
  }
  const sites::SiteOptions& site = model.site();
  std::vector<std::string> urls = entry.servers.urls;
  for (std::string& url : urls) url = http::without_tokens(url);  // The log is no place for a secret.
  std::map<std::string, Json> files;
  for (const std::string& word : input_words(entry.servers.command)) {
    const auto named = find_file(word, model.file.path.parent_path());
    if (named && !is_log(*named)) add_file(word, *named, files);
  }
  return Json(Json::Object{{"serve", entry.servers.command},
                           {"url", urls},
                           {"host", site.host},
                           {"remote_directory", site.remote_directory},
                           {"setup", site.setup},
                           {"files", Json::Object(files.begin(), files.end())},
                           {"name", model.solved.model},
                           {"config", model.solved.config},
                           {"fingerprint", entry.fingerprint}})
      .dump(Json::NonFinite::as_words);
}

}  // namespace shoal::study
