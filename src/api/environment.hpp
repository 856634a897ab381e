#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

// Runs inherit the owner's environment, which is that of the command that started it.
namespace shoal::api {

struct Differences {
  /// Variables that decide which programs and libraries are found, such as PATH.
  std::vector<std::string> search_paths;
  /// Other variables, and settings such as the umask. Those that only describe a terminal do not count.
  std::vector<std::string> others;
};

/// How a process of this user was started otherwise than this one.
Differences environment_differences(pid_t process);

/// Keeps this process's search paths, so that an owner after a crash gives waiting runs the same ones. The
/// other variables may hold secrets, and are never stored.
void save_search_paths(const std::filesystem::path& workspace);
void forget_search_paths(const std::filesystem::path& workspace);
/// The changes to this process's environment that bring the saved ones back.
std::map<std::string, std::string> saved_search_paths(const std::filesystem::path& workspace);

/// Has this process's children reach the SSH agent through a link in the workspace, which must be the current
/// folder. An agent often ends with its login, long before the owner does.
void use_linked_agent();
/// Points that link at this process's agent: always, or only if the last one has gone.
void offer_agent(const std::filesystem::path& workspace, bool always);

}  // namespace shoal::api
