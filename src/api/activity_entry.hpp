#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"

namespace shoal::api {

/// The folder in which one pool or study says how it stands. Its process replaces whole files there and the
/// owner reads them, so the two may be on different machines, and either may run without the other.
class ActivityEntry {
 public:
  /// A process reports at least this often, and one that we cannot see counts as dead after `silence`.
  static constexpr double heartbeat_seconds = 15;
  static constexpr double silence_seconds = 120;
  /// Older ones are forgotten. Their output folders stay.
  static constexpr std::size_t most_ended = 200;

  /// Throws NotFound for text that is no id.
  ActivityEntry(const std::filesystem::path& workspace, const std::string& id);
  /// Makes the folder, which only its user can read.
  static ActivityEntry create(const std::filesystem::path& workspace);
  /// Newest first.
  static std::vector<ActivityEntry> all(const std::filesystem::path& workspace);
  static void forget_oldest(const std::filesystem::path& workspace);

  std::string id() const { return folder_.filename(); }
  std::filesystem::path record_file() const { return folder_ / "entry.json"; }
  std::filesystem::path summary_file() const { return folder_ / "summary.json"; }
  std::filesystem::path view_file() const { return folder_ / "view.json"; }
  /// The output of a process that the owner started. It may hold a token, so it is never served.
  std::filesystem::path log_file() const { return folder_ / "log"; }

  /// The activity as the API gives it, in which a dead process does not run. Nothing before its first report.
  std::optional<Json::Object> describe() const;
  void ask_to_stop() const;
  bool is_asked_to_stop() const;
  void erase() const;

 private:
  std::filesystem::path folder_;
};

/// Replaces the file in one step with one that only its user can read. It does not wait for the disk.
void replace_privately(const std::filesystem::path& path, std::string_view content);

/// Nothing if the file is missing, or a crash of its machine has left it blank.
std::optional<Json> read_json_if_whole(const std::filesystem::path& path);

}  // namespace shoal::api
