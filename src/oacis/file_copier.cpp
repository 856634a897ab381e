#include "oacis/file_copier.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <future>

#include "core/descriptor.hpp"
#include "core/files.hpp"
#include "core/interrupt.hpp"
#include "core/random.hpp"
#include "oacis/transfer.hpp"

namespace shoal::oacis {
namespace {

namespace fs = std::filesystem;

constexpr int directory_flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
constexpr int most_depth = 30;  // Each level holds two descriptors, on each thread.

/// Leaves even its time of access alone where that is allowed, which also saves a write for each file.
Descriptor open_source(int directory, const char* name, int flags) {
  Descriptor opened(openat(directory, name, flags | O_NOATIME));
  return opened || errno != EPERM ? std::move(opened) : Descriptor(openat(directory, name, flags));
}

/// Returns false, with errno set, if the directory cannot be read to its end.
bool list_names(int directory, std::vector<std::string>& names) {
  alignas(dirent64) std::array<char, 8192> entries;
  for (;;) {
    const ssize_t size =
        syscall(SYS_getdents64, directory, entries.data(), entries.size());  // glibc 2.28 has no wrapper.
    if (size <= 0) return size == 0;
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
      at += entry->d_reclen;
    }
  }
}

enum class Copied { all, unreadable, unwritable };

Copied copy_bytes(int from, int to, off_t size) {
  std::array<char, 1 << 16> block;
  // The kernel shares the blocks where it can, until one side writes. For a small file that only costs time.
  for (const bool is_large = size > std::ssize(block); is_large && size > 0;) {
    const ssize_t done = copy_file_range(from, nullptr, to, nullptr, size, 0);
    if (done <= 0) break;
    size -= done;
  }
  while (size > 0) {
    const ssize_t got = read(from, block.data(), block.size());
    if (got <= 0) return got == 0 ? Copied::all : Copied::unreadable;
    if (!write_all(to, std::string_view(block.data(), got))) return Copied::unwritable;
    size -= got;
  }
  return Copied::all;
}

[[noreturn]] void fail_to_write(const std::string& path) {
  throw Error("cannot write {} among the workspace's results: {}. Repeating the import goes on from there",
              path, std::strerror(errno));
}

}  // namespace

/// A directory and its copy, both open.
struct FileCopier::Place {
  const Task& task;
  int source;
  int target;
  bool is_new;
  int depth;
};

std::size_t FileCopier::copy(const Task& task, const Choice& takes) {
  if (transfer_.source.tree.empty()) return 0;
  const Descriptor source =
      open_source(AT_FDCWD, (transfer_.source.tree / task.from).c_str(), directory_flags);
  if (source)
    return copy_entries(task, source.get(), AT_FDCWD, transfer_.workspace.results() / task.to, 0, takes);
  if (errno != ENOENT) leave_out(task.from, std::strerror(errno));
  return 0;
}

void FileCopier::flush() const {
  const Descriptor folder(open(transfer_.workspace.results().c_str(), directory_flags));
  if (folder && syncfs(folder.get()) != 0) fail_to_write("files");
}

std::size_t FileCopier::copy_entries(const Task& task, int source, int parent, const std::string& name,
                                     int depth, const Choice& takes) {
  std::vector<std::string> names;
  if (!list_names(source, names)) leave_out(task.from, std::strerror(errno));
  const bool is_new = mkdirat(parent, name.c_str(), 0777) == 0 ||
                      (errno == ENOENT && parent == AT_FDCWD && fs::create_directories(name));
  if (!is_new && errno != EEXIST) fail_to_write(task.to);
  const Descriptor target(openat(parent, name.c_str(), directory_flags | O_NOFOLLOW));
  if (!target && errno != ENOTDIR && errno != ELOOP) fail_to_write(task.to);
  if (!target) {
    leave_out(task.from, "the workspace has something else of this name");
    return names.size();
  }
  for (const std::string& entry : names) {
    if (!takes || takes(entry)) copy_entry({task, source, target.get(), is_new, depth}, entry);
  }
  return names.size();
}

void FileCopier::copy_entry(const Place& place, const std::string& name) {
  const auto refuse = [&](std::string_view cause) { leave_out(place.task.from + '/' + name, cause); };
  struct stat original{};
  if (fstatat(place.source, name.c_str(), &original, AT_SYMLINK_NOFOLLOW) != 0)
    return refuse(std::strerror(errno));
  if (S_ISREG(original.st_mode)) return copy_file(place, name, original);
  if (S_ISLNK(original.st_mode)) return copy_link(place, name);
  if (!S_ISDIR(original.st_mode)) return refuse("it is neither a file, a directory nor a link");
  if (place.depth == most_depth)
    return refuse(fmt::format("it lies more than {} directories deep", most_depth));
  const Descriptor source = open_source(place.source, name.c_str(), directory_flags | O_NOFOLLOW);
  if (!source) return refuse(std::strerror(errno));
  const Task inner{place.task.from + '/' + name, place.task.to + '/' + name, place.task.is_in_use};
  copy_entries(inner, source.get(), place.target, name, place.depth + 1, nullptr);
}

/// A copy gets the time of its original last, so one that was cut short is never taken for whole.
bool FileCopier::is_due(const Place& place, const std::string& name, const struct stat& original) {
  struct stat copy{};
  if (place.is_new || fstatat(place.target, name.c_str(), &copy, AT_SYMLINK_NOFOLLOW) != 0) return true;
  if (copy.st_size == original.st_size && copy.st_mtime == original.st_mtime) return false;
  if (S_ISDIR(copy.st_mode) || (place.task.is_in_use && copy.st_mtime >= original.st_mtime)) {
    leave_out(place.task.from + '/' + name, "the workspace has a newer one, which stays");
    return false;
  }
  if (!place.task.is_in_use) unlinkat(place.target, name.c_str(), 0);
  return true;
}

void FileCopier::copy_file(const Place& place, const std::string& name, const struct stat& original) {
  if (!is_due(place, name, original)) return;
  Descriptor from;
  if (original.st_size > 0) {
    from = open_source(place.source, name.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (!from) return leave_out(place.task.from + '/' + name, std::strerror(errno));
  }
  // The next import finds a draft that was left, by the same name. Two sets may share a directory.
  const std::string draft =
      place.task.is_in_use ? fmt::format(".{:x}.part", hash_bytes(place.task.from)) : "";
  const char* written = place.task.is_in_use ? draft.c_str() : name.c_str();
  if (place.task.is_in_use) unlinkat(place.target, written, 0);
  const Descriptor to(openat(place.target, written, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                             (original.st_mode & 0777) | S_IRUSR));
  const Copied copied = to ? copy_bytes(from.get(), to.get(), original.st_size) : Copied::unwritable;
  if (copied == Copied::unreadable) {
    leave_out(place.task.from + '/' + name, std::strerror(errno));
    unlinkat(place.target, written, 0);
    return;
  }
  const std::array<timespec, 2> times{original.st_atim, original.st_mtim};
  if (copied == Copied::unwritable || futimens(to.get(), times.data()) != 0 ||
      (place.task.is_in_use && renameat(place.target, written, place.target, name.c_str()) != 0)) {
    fail_to_write(place.task.to + '/' + name);
  }
  ++files_;
  bytes_ += original.st_size;
}

/// A link into a simulator's results leads to their copy, even if the tree has been moved since it was made.
void FileCopier::copy_link(const Place& place, const std::string& name) {
  const std::string path = place.task.from + '/' + name;
  std::error_code error;
  fs::path goal = fs::read_symlink(transfer_.source.tree / path, error);
  if (error) return leave_out(path, error.message());
  const fs::path home = transfer_.workspace.results() / place.task.to;
  const fs::path resolved = goal.is_absolute() ? fs::weakly_canonical(goal, error) : goal;
  bool is_led_home = false;
  for (const campaign::Executable& simulator : transfer_.catalog.simulators) {
    const std::string text = (error ? goal : resolved).string();
    const std::size_t at = (text + '/').find('/' + simulator.id.text() + '/');
    if (at == text.npos) continue;
    const std::string inside = simulator.folder + text.substr(at + 1 + Id::digits);
    goal = (transfer_.workspace.results() / inside).lexically_relative(home);
    is_led_home = true;
    break;
  }
  const std::string reached = fs::weakly_canonical(home / goal, error).string() + '/';
  if (!is_led_home && reached.starts_with(transfer_.source.tree.string() + '/'))
    return leave_out(path, "it is a link through which the source could be changed");
  if (symlinkat(goal.c_str(), place.target, name.c_str()) == 0) {
    ++files_;
  } else if (errno != EEXIST) {
    fail_to_write(place.task.to + '/' + name);
  }
}

void FileCopier::leave_out(const std::string& path, std::string_view cause) {
  transfer_.left_out.add("file", cause, path);
}

void share_out(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t stride = 32;  // Neighbours share a directory, whose lock threads would wait for.
  std::atomic<std::size_t> next = 0;
  const auto work_on = [&] {
    try {
      for (std::size_t first = next.fetch_add(stride); first < count; first = next.fetch_add(stride)) {
        throw_if_interrupted();
        for (std::size_t i = first; i < std::min(count, first + stride); ++i) work(i);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  // They mostly wait for the disk, one small file at a time, so their number does not follow the cores.
  constexpr std::size_t most_threads = 16;
  std::vector<std::future<void>> threads(std::min(most_threads, (count + stride - 1) / stride));
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, work_on);
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace shoal::oacis
