#include "api/environment.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "api/marker.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;
using Variables = std::map<std::string, std::string>;

bool describes_session(std::string_view name) {
  constexpr std::array names{"_",
                             "PWD",
                             "OLDPWD",
                             "SHLVL",
                             "DISPLAY",
                             "COLUMNS",
                             "LINES",
                             "STY",
                             "GPG_TTY",
                             "PS1",
                             "MANPATH",
                             "INFOPATH",
                             "SHOAL_WORKSPACE",
                             "SHOAL_SERVE_TOKEN",
                             "SHOAL_PROGRAM",
                             "LS_COLORS",
                             "COLORTERM",
                             "PYTEST_CURRENT_TEST"};
  constexpr std::array prefixes{"TERM",   "SSH_",     "TMUX",   "WINDOW", "XDG_SE",  "DBUS_",
                                "GNOME_", "KONSOLE_", "KITTY_", "ITERM_", "VSCODE_", "WT_"};
  return std::ranges::find(names, name) != names.end() ||
         std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

bool is_search_path(std::string_view name) {
  return name.ends_with("PATH") || name == "LD_PRELOAD" || name == "PYTHONHOME" || name == "VIRTUAL_ENV" ||
         name == "CONDA_PREFIX" || name == "R_LIBS" || name == "PERL5LIB" || name == "JULIA_PROJECT";
}

/// An empty variable counts as unset.
Variables environment_of(pid_t process) {
  Variables variables;
  std::ifstream entries(fmt::format("/proc/{}/environ", process));
  for (std::string entry; std::getline(entries, entry, '\0');) {
    const std::string name = entry.substr(0, entry.find('='));
    if (entry.size() > name.size() + 1 && !describes_session(name))
      variables[name] = entry.substr(name.size() + 1);
  }
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("Umask:")) variables["the umask"] = line;
    if (line.starts_with("Cpus_allowed:")) variables["the allowed cores"] = line;
  }
  rlimit stack{};
  prlimit(process, RLIMIT_STACK, nullptr, &stack);
  variables["the stack limit"] = std::to_string(stack.rlim_cur);
  variables["the niceness"] = std::to_string(getpriority(PRIO_PROCESS, process));
  return variables;
}

Variables own_search_paths() {
  Variables paths = environment_of(getpid());
  std::erase_if(paths, [](const auto& variable) { return !is_search_path(variable.first); });
  return paths;
}

/// What to set in `from` to get `to`.
Variables changes(const Variables& from, Variables to) {
  for (const auto& [name, value] : from) {
    if (to[name] == value) to.erase(name);
  }
  return to;
}

fs::path paths_file(const fs::path& workspace) {
  return private_folder(workspace) / "search-paths.json";
}

fs::path agent_link(const fs::path& workspace) {
  return private_folder(workspace) / "ssh-agent";
}

}  // namespace

Differences environment_differences(pid_t process) {
  Differences found;
  for (const auto& [name, value] : changes(environment_of(process), environment_of(getpid()))) {
    (is_search_path(name) ? found.search_paths : found.others).push_back(name);
  }
  return found;
}

void save_search_paths(const fs::path& workspace) {
  Json::Object paths;
  for (const auto& [name, value] : own_search_paths()) paths.emplace_back(name, value);
  const Json saved = Json::Object{{"workspace", workspace.string()}, {"paths", std::move(paths)}};
  // Not synced, since every start would wait for that.
  const fs::path draft = paths_file(workspace) += ".part";
  if (std::ofstream(draft) << saved.dump() << std::flush)
    std::rename(draft.c_str(), paths_file(workspace).c_str());
}

void forget_search_paths(const fs::path& workspace) {
  unlink(paths_file(workspace).c_str());
}

Variables saved_search_paths(const fs::path& workspace) try {
  const Json saved = Json::parse(read_file(paths_file(workspace), 1 << 20));
  if (saved.at("workspace").string() != workspace) return {};  // A copy may be on another machine.
  Variables paths;
  for (const auto& [name, value] : saved.at("paths").object()) paths[name] = value.string();
  return changes(own_search_paths(), paths);
} catch (const InputError&) {
  return {};
}

void use_linked_agent() {
  // The path of a socket has room for only 107 bytes.
  setenv("SSH_AUTH_SOCK", agent_link(fmt::format("/proc/{}/cwd", getpid())).c_str(), 1);
}

void offer_agent(const fs::path& workspace, bool always) {
  const char* named = std::getenv("SSH_AUTH_SOCK");
  const fs::path link = agent_link(workspace);
  std::error_code ignored;
  if (!named || !fs::is_socket(named, ignored) || (!always && is_socket(link, ignored))) return;
  const fs::path draft = fmt::format("{}.{}", link.string(), getpid());
  if (symlink(fs::canonical(named, ignored).c_str(), draft.c_str()) == 0)
    std::rename(draft.c_str(), link.c_str());
}

}  // namespace shoal::api
