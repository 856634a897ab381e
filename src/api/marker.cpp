#include "api/marker.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>
#include <vector>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "core/process.hpp"
#include "http/access.hpp"
#include "http/address.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_marker_bytes = 1 << 20;

fs::path marker_folder(const fs::path& workspace) {
  return private_folder(workspace) / "marker";
}

std::string first_line(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

std::string link_target(const char* link) {
  std::error_code missing;
  return fs::read_symlink(link, missing);
}

/// When the process started, in ticks since the boot, which tells it from others that had its number. Empty
/// if it has ended.
std::string start_of(pid_t process) {
  constexpr std::size_t state = 0, threads = 17, start = 19;
  const std::vector<std::string> fields = stat_fields(process);
  // The other threads of a zombie may still be writing.
  if (fields.size() <= start || (fields[state] == "Z" && fields[threads] == "1")) return {};
  return fields[start];
}

Json::Object this_machine() {
  return {{"host", http::host_name()},
          {"machine", first_line("/etc/machine-id")},
          {"boot", first_line("/proc/sys/kernel/random/boot_id")},
          {"processes", link_target("/proc/self/ns/pid")}};
}

/// Where this process is, and which folder it sees.
Json::Object place(const fs::path& workspace) {
  struct stat folder{};
  stat(private_folder(workspace).c_str(), &folder);
  Json::Object here = this_machine();
  here.insert(here.end(), {{"network", link_target("/proc/self/ns/net")},
                           {"workspace", workspace.string()},
                           {"device", std::to_string(folder.st_dev)},
                           {"inode", std::to_string(folder.st_ino)}});
  return here;
}

bool is_unlocked(const fs::path& file) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  return opened && flock(opened.get(), LOCK_SH | LOCK_NB) == 0;
}

enum class Fate { dead, here, unknown };

Fate fate_of(const Json& marker, const fs::path& file, const Json& here) {
  const auto same = [&](const char* key) { return marker.at(key) == here.at(key); };
  if (!same("workspace") && !same("inode")) return Fate::dead;  // It came with a copy of the workspace.
  const bool same_folder = same("device") && same("inode");
  if (const std::optional<bool> alive = is_alive(marker)) {
    if (!*alive) return Fate::dead;
    return same_folder && same("network") ? Fate::here : Fate::unknown;
  }
  if (here.at("boot").string().empty() || !same("boot")) return Fate::unknown;
  // Another container. Within one kernel, a lock can be trusted.
  return same_folder && marker.at("locked").boolean() && is_unlocked(file) ? Fate::dead : Fate::unknown;
}

std::optional<Owner> living_owner(const fs::path& file, const fs::path& workspace) {
  std::string text;
  try {
    text = read_file(file, most_marker_bytes);
  } catch (const InputError&) {
    if (fs::exists(file)) throw;
  }
  // A marker is whole before it is put in place, so only a crash of its machine leaves it blank.
  if (text.find_first_not_of('\0') == text.npos) return std::nullopt;
  try {
    const Json marker = Json::parse(text);
    const Fate fate = fate_of(marker, file, place(workspace));
    if (fate == Fate::dead) return std::nullopt;
    return Owner{.marker = file,
                 .host = marker.at("host").string(),
                 .pid = static_cast<pid_t>(marker.at("pid").integer()),
                 .version = marker.at("version").string(),
                 .port = static_cast<std::uint16_t>(marker.at("port").integer()),
                 .token = marker.at("token").string(),
                 .on_demand = marker.at("on_demand").boolean(),
                 .is_here = fate == Fate::here};
  } catch (const InputError&) {
    return Owner{.marker = file, .host = "an unknown machine"};
  }
}

std::vector<fs::path> markers_in(const fs::path& workspace) {
  std::error_code fault;
  const fs::directory_iterator entries(marker_folder(workspace), fault);
  if (fault == std::errc::permission_denied) throw Error("{} belongs to another user", workspace.string());
  return {begin(entries), end(entries)};
}

/// Those of processes that were killed while they claimed.
void clear_old_drafts(const fs::path& workspace) {
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(private_folder(workspace), ignored)) {
    if (entry.extension() == ".draft" && last_write_time(entry, ignored) < long_ago && !ignored) {
      remove_all(entry, ignored);
    }
  }
}

}  // namespace

fs::path private_folder(const fs::path& workspace) {
  return workspace / ".owner";
}

std::optional<Owner> find_owner(const fs::path& workspace) {
  for (const fs::path& file : markers_in(workspace)) {
    if (auto owner = living_owner(file, workspace)) return owner;
  }
  return std::nullopt;
}

void clear_dead_markers(const fs::path& workspace) {
  for (const fs::path& file : markers_in(workspace)) {
    if (!living_owner(file, workspace)) unlink(file.c_str());
  }
}

Json process_mark(pid_t process) {
  Json::Object mark = this_machine();
  mark.insert(mark.end(), {{"pid", process}, {"started", start_of(process)}});
  return mark;
}

std::optional<bool> is_alive(const Json& process_mark) {
  const Json here = this_machine();
  const auto same = [&](const char* key) { return process_mark.at(key) == here.at(key); };
  if (here.at("boot").string().empty()) return std::nullopt;
  if (!same("boot")) return same("host") && same("machine") ? std::optional(false) : std::nullopt;
  if (!same("processes")) return std::nullopt;
  const std::string started = start_of(process_mark.at("pid").integer());
  return !started.empty() && started == process_mark.at("started").string();
}

Claim::Claim(const fs::path& workspace, std::uint16_t port, const std::string& token, bool on_demand)
    : workspace_(workspace) {
  const std::string name = http::new_token();
  draft_ = private_folder(workspace) / (name + ".draft");
  marker_ = marker_folder(workspace) / (name + ".json");
  const auto fail = [&] {
    const std::string cause = std::strerror(errno);
    std::error_code ignored;
    remove_all(draft_, ignored);
    throw Error("cannot write in {}: {}", workspace.string(), cause);
  };
  if (mkdir(private_folder(workspace).c_str(), 0700) != 0 && errno != EEXIST) fail();
  if (chmod(private_folder(workspace).c_str(), 0700) != 0 || mkdir(draft_.c_str(), 0700) != 0) fail();
  file_ =
      Descriptor(open((draft_ / marker_.filename()).c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file_) fail();

  Json::Object marker = place(workspace);
  marker.insert(marker.end(), {{"pid", getpid()},
                               {"started", start_of(getpid())},
                               {"locked", flock(file_.get(), LOCK_EX | LOCK_NB) == 0},
                               {"version", SHOAL_VERSION},
                               {"port", port},
                               {"token", token},
                               {"on_demand", on_demand}});
  const std::string text = Json(std::move(marker)).dump_indented();
  errno = ENOSPC;  // The cause of a short write.
  // Closing any descriptor of a file sends it to an NFS server, and costs a local disk nothing.
  if (write(file_.get(), text.data(), text.size()) != std::ssize(text) || close(dup(file_.get())) != 0)
    fail();
}

Claim::~Claim() {
  const bool held = !is_lost();
  file_ = Descriptor();  // NFS would keep an open file under another name.
  if (held) unlink(marker_.c_str());
  std::error_code ignored;
  remove_all(draft_, ignored);
}

bool Claim::take() {
  clear_dead_markers(workspace_);
  const int fault = std::rename(draft_.c_str(), marker_.parent_path().c_str()) == 0 ? 0 : errno;
  // NFS may report a failure for a request that it carried out and then got again.
  if (fault == 0 || fs::exists(marker_)) {
    clear_old_drafts(workspace_);
    return true;
  }
  if (fault == ENOTEMPTY || fault == EEXIST) return false;
  throw Error("cannot write in {}: {}", workspace_.string(), std::strerror(fault));
}

bool Claim::is_lost() const {
  const Descriptor found(open(marker_.c_str(), O_RDONLY | O_CLOEXEC));  // NFS answers stat from its cache.
  if (!found) return errno == ENOENT || errno == ENOTDIR || errno == ESTALE;
  struct stat theirs{}, ours{};
  return fstat(found.get(), &theirs) == 0 && fstat(file_.get(), &ours) == 0 && theirs.st_ino != ours.st_ino;
}

}  // namespace shoal::api
