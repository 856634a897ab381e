#include "study/surroundings.hpp"

#include <algorithm>
#include <deque>
#include <iterator>
#include <sstream>

#include "campaign/id.hpp"
#include "campaign/operations.hpp"
#include "core/files.hpp"
#include "study/result_folder.hpp"

namespace shoal::study {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_entries = 5000;
constexpr std::size_t max_script_bytes = 1 << 20;
constexpr std::size_t max_hashed_bytes = 64 << 10;  // Of a file that nothing mentions.
constexpr std::size_t changes_of_an_output = 3;
constexpr const char* output_mark = "output";

/// What shoal, editors, interpreters and version control leave behind.
bool is_by_product(const fs::path& path) {
  const std::string name = path.filename();
  std::error_code ignored;
  return name.starts_with('.') || name.ends_with('~') || name == "__pycache__" || is_log(path) ||
         name.find("solves.sqlite") != std::string::npos || fs::exists(path / "solves.sqlite", ignored) ||
         campaign::is_workspace(path) ||
         (is_result(name) && fs::exists(path.parent_path() / "solves.sqlite", ignored));
}

std::string digest_if_present(const fs::path& file, bool is_mentioned) try {
  if (fs::is_empty(file)) return "empty";  // As those of /proc seem, which must not be read.
  return is_mentioned ? digest(file) : digest(file, max_hashed_bytes);
} catch (const std::runtime_error&) {
  return "unreadable";
}

}  // namespace

Surroundings::Surroundings(const ServedModel& model, const std::string& earlier) : file_(model.file) {
  if (model.simulator()) {
    const Json before = Json::parse(earlier.empty() ? "{}" : earlier);
    digests_["study"] = before.find("study") ? before.at("study") : campaign::Id::after({}).text();
    shows_the_model_ = true;
    return;
  }
  const fs::path folder = file_.path.parent_path();
  if (!model.entry().servers.command.empty() && !model.entry().fingerprint) {
    roots_.insert(folder / "");
    for (const std::string& word : input_words(model.entry().servers.command)) read_named(word);
  }
  times_ = list();
  shows_the_model_ = shows_the_model_ && model.site().host.empty() && !times_.contains("");
  times_.erase("");
  for (const auto& [name, time] : times_)
    digests_[name] = digest_if_present(folder / name, is_mentioned(name));
  if (!earlier.empty()) compare(Json::parse(earlier));
}

void Surroundings::read_named(const fs::path& word) {
  const fs::path named = (file_.path.parent_path() / word).lexically_normal();
  std::error_code ignored;
  if (fs::is_directory(named, ignored)) roots_.insert(named / "");
  if (!is_readable_file(named) || is_log(named)) return;
  std::string text = fs::file_size(named) <= max_script_bytes ? read_file(named, max_script_bytes) : "";
  const bool is_script = !text.empty() && text.find('\0') == std::string::npos;
  // A program at an absolute path may be just an interpreter.
  shows_the_model_ = shows_the_model_ || is_script || word.is_relative();
  if (!is_script) return;

  roots_.insert(named.parent_path() / "");
  named_texts_ += text;
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view("\"'=,;()[]{}<>").find(letter) != std::string::npos; },
      ' ');
  std::istringstream words(text);
  for (std::string path; words >> path;) {
    if (path.find('/') == std::string::npos) continue;
    for (const fs::path& base : {named.parent_path(), file_.path.parent_path()}) {
      if (is_readable_file(base / path)) roots_.insert((base / path).lexically_normal());
    }
  }
}

/// Nearest first, so that a limit cuts off the least likely. An empty name says that it has.
Surroundings::Times Surroundings::list() const {
  Times times;
  std::set<fs::path> seen(roots_.begin(), roots_.end());
  std::error_code error;
  for (std::deque<fs::path> waiting(roots_.begin(), roots_.end()); !waiting.empty(); waiting.pop_front()) {
    const fs::path& path = waiting.front();
    if (fs::is_regular_file(path, error) && path != file_.path && path != file_.trace) {
      // Relative names let a study move with its folder.
      times[path.lexically_relative(file_.path.parent_path())] = fs::last_write_time(path, error);
    }
    for (fs::directory_iterator entry(path, error); entry != fs::directory_iterator();
         entry.increment(error)) {
      if (seen.size() >= max_entries) {
        times[""];
        break;
      }
      if (!is_by_product(*entry) && seen.insert(*entry).second) waiting.push_back(*entry);
    }
  }
  return times;
}

bool Surroundings::is_mentioned(const std::string& name) const {
  return named_texts_.find(fs::path(name).filename()) != std::string::npos;
}

void Surroundings::compare(const Json& earlier) {
  const auto note = [this](const std::string& name) {
    if (!change_ || !change_->is_mentioned) change_ = {name, is_mentioned(name)};
  };
  std::map<std::string, Json> before(earlier.object().begin(), earlier.object().end());
  for (const auto& [name, digest] : before) {
    if (digest == output_mark) {
      digests_[name] = digest;
    } else if (!digests_.contains(name)) {
      note(name);
    }
  }
  for (const auto& [name, digest] : digests_) {
    if (before[name] != digest) note(name);
  }
}

bool Surroundings::look_for_outputs() {
  const Times before = std::exchange(times_, list());
  bool found = false;
  for (const auto& [name, time] : times_) {
    const auto known = before.find(name);
    if (name.empty() || (known != before.end() && known->second == time)) continue;
    if ((looks_ > 0 && !changes_.contains(name)) || ++changes_[name] != changes_of_an_output) continue;
    digests_[name] = output_mark;
    found = true;
  }
  ++looks_;
  return found;
}

std::string Surroundings::dump() const {
  return Json(Json::Object(digests_.begin(), digests_.end())).dump();
}

}  // namespace shoal::study
