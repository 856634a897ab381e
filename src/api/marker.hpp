#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/descriptor.hpp"
#include "core/json.hpp"

// Who owns a workspace. The marker is the only file in a folder, under a name that is never used again.
// Renaming a folder replaces only an empty one, and removing a dead marker by its name cannot hit a newer
// one. So at most one claim succeeds, even on NFS, and with no lock.
namespace shoal::api {

/// Where the owner keeps its own files, which only its user can read.
std::filesystem::path private_folder(const std::filesystem::path& workspace);

/// An owner that is not proved dead.
struct Owner {
  std::filesystem::path marker;
  std::string host;
  pid_t pid = 0;
  std::string version;
  std::uint16_t port = 0;
  std::string token;
  bool on_demand = false;
  bool is_here = false;  ///< It is alive, and we can signal it and reach its port.
};

std::optional<Owner> find_owner(const std::filesystem::path& workspace);

/// Removes markers that are proved dead, so that other machines need no proof.
void clear_dead_markers(const std::filesystem::path& workspace);

/// What tells a process of this machine from every other, here or elsewhere.
Json process_mark(pid_t process);
/// Nothing if that cannot be seen from here.
std::optional<bool> is_alive(const Json& process_mark);

/// This process's marker. It is removed with this object.
class Claim {
 public:
  /// Only prepares it. Throws Error if it cannot be written.
  Claim(const std::filesystem::path& workspace, std::uint16_t port, const std::string& token, bool on_demand);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  /// False while another owner is not proved dead.
  bool take();
  /// Whether the marker has gone: it was removed by force, or the workspace was moved or deleted.
  bool is_lost() const;

 private:
  std::filesystem::path workspace_;
  std::filesystem::path draft_;
  std::filesystem::path marker_;
  Descriptor file_;
};

}  // namespace shoal::api
