#include "api/activity_entry.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "api/marker.hpp"
#include "campaign/id.hpp"
#include "campaign/operations.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "http/access.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t id_digits = 20;
constexpr std::size_t most_file_bytes = 256 << 20;

fs::path folder_of_all(const fs::path& workspace) {
  return workspace / "activities";
}

bool is_id(std::string_view text) {
  return is_hexadecimal(text, id_digits);
}

/// Why a process that never said that it had ended runs no more; nothing if it runs.
std::optional<std::string> cause_of_death(const Json& record) {
  const Json& process = record.at("process");
  const double heard = record.at("reported_at").number();
  const std::optional<bool> alive = is_alive(process);
  if (alive.value_or(campaign::time_now() - heard < ActivityEntry::silence_seconds)) return std::nullopt;
  return fmt::format(
      "process {} on {} {}", process.at("pid").integer(), process.at("host").string(),
      alive ? "was killed or crashed" : "has not reported since " + campaign::time_text(heard));
}

}  // namespace

ActivityEntry::ActivityEntry(const fs::path& workspace, const std::string& id)
    : folder_(folder_of_all(workspace) / id) {
  if (!is_id(id)) throw campaign::NotFound("there is no activity {}", id);
}

ActivityEntry ActivityEntry::create(const fs::path& workspace) {
  const auto milliseconds = static_cast<std::uint64_t>(campaign::time_now() * 1e3);
  ActivityEntry entry(workspace, fmt::format("{:012x}{:.8}", milliseconds, http::new_token()));
  mkdir(folder_of_all(workspace).c_str(), 0700);
  if (mkdir(entry.folder_.c_str(), 0700) != 0)
    throw Error("cannot write in {}: {}", workspace.string(), std::strerror(errno));
  return entry;
}

std::vector<ActivityEntry> ActivityEntry::all(const fs::path& workspace) {
  std::vector<ActivityEntry> entries;
  std::error_code none_yet;
  for (const fs::path& folder : fs::directory_iterator(folder_of_all(workspace), none_yet)) {
    if (is_id(folder.filename().string())) entries.emplace_back(workspace, folder.filename());
  }
  std::ranges::sort(entries, std::greater(), &ActivityEntry::folder_);
  return entries;
}

void ActivityEntry::forget_oldest(const fs::path& workspace) {
  const std::vector<ActivityEntry> entries = all(workspace);
  if (entries.size() <= most_ended) return;
  for (std::size_t ended = 0; const ActivityEntry& entry : entries) {
    const std::optional<Json> activity = entry.describe();
    if (activity && activity->at("state") == "running") continue;
    if (++ended > most_ended) entry.erase();
  }
}

std::optional<Json::Object> ActivityEntry::describe() const try {
  std::optional<Json> record = read_json_if_whole(record_file());
  if (!record) return std::nullopt;
  const auto runs = [&] { return record->at("state") == "running"; };
  std::optional<std::string> death = runs() ? cause_of_death(*record) : std::nullopt;
  if (death) {  // It may have ended in good order since we read.
    record = read_json_if_whole(record_file()).value_or(*record);
    if (!runs()) death.reset();
  }
  const bool stopping = runs() && is_asked_to_stop();
  Json::Object activity{{"id", id()}};
  for (const char* key : {"kind", "name", "folder", "url", "progress", "exit_status"})
    activity.emplace_back(key, record->at(key));
  const Json died_as = stopping ? "stopped" : "failed";
  const std::string heard = campaign::time_text(record->at("reported_at").number());
  activity.insert(activity.end(), {{"state", death ? died_as : record->at("state")},
                                   {"stopping", stopping && !death},
                                   {"error", death && !stopping ? Json(*death) : record->at("error")},
                                   {"host", record->at("process").at("host")},
                                   {"started_at", campaign::time_text(record->at("started_at").number())},
                                   {"ended_at", runs() && !death ? Json() : Json(heard)}});
  return activity;
} catch (const InputError&) {
  return std::nullopt;
}

void ActivityEntry::ask_to_stop() const {
  replace_privately(folder_ / "stop", "");
}

bool ActivityEntry::is_asked_to_stop() const {
  return static_cast<bool>(Descriptor(open((folder_ / "stop").c_str(), O_RDONLY | O_CLOEXEC)));
}

void ActivityEntry::erase() const {
  std::error_code ignored;
  remove_all(folder_, ignored);
}

void replace_privately(const fs::path& path, std::string_view content) {
  std::string draft = path.string() + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  const bool written = file >= 0 && write_all(file, content);
  // NFS gets the content when the file is closed, which must come before it is given its name.
  if (file >= 0 && close(file) == 0 && written && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  if (file >= 0) unlink(draft.c_str());
  throw Error("cannot write {}: {}", path.string(), std::strerror(cause));
}

std::optional<Json> read_json_if_whole(const fs::path& path) {
  // NFS fails a read of a file that another machine has just replaced.
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      return Json::parse(read_file(path, most_file_bytes));
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace shoal::api
