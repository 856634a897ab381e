#include "api/tree.hpp"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

namespace shoal::api {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 16;

/// An entry that has gone or is of another kind is simply not there. Any other failure must not pass for
/// that.
Descriptor open_in(int directory, const std::string& name, int flags) {
  Descriptor opened(
      openat(directory, name.c_str(), flags | O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  constexpr std::array absences{ENOENT, ENOTDIR, ELOOP, EACCES, ENXIO, ENAMETOOLONG};
  if (!opened && std::ranges::count(absences, errno) == 0)
    throw Error("cannot open {}: {}", name, std::strerror(errno));
  return opened;
}

/// Empty if it is no link.
std::string link_in(int directory, const std::string& name) {
  std::string target(PATH_MAX, '\0');
  target.resize(std::max<ssize_t>(readlinkat(directory, name.c_str(), target.data(), target.size()), 0));
  return target;
}

std::vector<std::string> names_in(int directory) {
  Descriptor own = open_in(directory, ".", O_DIRECTORY);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(own ? fdopendir(own.get()) : nullptr, closedir);
  if (!listing) return {};
  own.release();
  std::vector<std::string> names;
  while (const dirent* entry = readdir(listing.get())) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

/// Puts the path's parts on a stack, the first on top. False if it is not relative.
bool push_parts(std::string_view path, std::vector<std::string>& stack) {
  if (path.starts_with('/') || path.find('\0') != path.npos) return false;
  const fs::path whole(path);
  const std::vector<fs::path> parts(whole.begin(), whole.end());
  stack.insert(stack.end(), parts.rbegin(), parts.rend());
  return true;
}

}  // namespace

void OpenFile::copy(std::uint64_t start, std::uint64_t length, const Writer& write) const {
  std::string block(std::min<std::uint64_t>(length, 256 << 10), '\0');
  for (const std::uint64_t end = start + length; start < end;) {
    const ssize_t got = pread(descriptor.get(), block.data(),
                              std::min<std::uint64_t>(block.size(), end - start), static_cast<off_t>(start));
    if (got <= 0)
      throw Error("cannot read a file to its end: {}", got == 0 ? "it has shrunk" : std::strerror(errno));
    write({block.data(), static_cast<std::size_t>(got)});
    start += got;
  }
}

std::string OpenFile::tail(std::size_t most_bytes) const {
  std::string text(std::min<std::uint64_t>(size(), most_bytes), '\0');
  const auto start = static_cast<off_t>(size() - text.size());
  text.resize(std::max<ssize_t>(pread(descriptor.get(), text.data(), text.size(), start), 0));
  return text;
}

Tree::Tree(const fs::path& base, std::string_view directory, Filter is_hidden)
    : root_(::open(base.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)), is_hidden_(is_hidden) {
  for (const fs::path& name : fs::path(directory)) {
    if (name == ".." || name.is_absolute()) root_ = Descriptor();
    if (root_) root_ = open_in(root_.get(), name, O_DIRECTORY);
  }
}

std::optional<OpenFile> Tree::open(std::string_view path) const {
  std::vector<std::string> rest;
  if (!root_ || !push_parts(path, rest)) return std::nullopt;
  std::vector<Descriptor> entered;
  for (int links = 0; !rest.empty() && links <= most_links && entered.size() <= most_depth;) {
    const std::string name = std::move(rest.back());
    rest.pop_back();
    const int here = entered.empty() ? root_.get() : entered.back().get();
    if (name == "." || name.empty()) continue;
    if (name == "..") {
      if (entered.empty()) break;
      entered.pop_back();
    } else if (const std::string target = link_in(here, name); !target.empty()) {
      if (!push_parts(target, rest)) break;
      ++links;
    } else if (!rest.empty()) {
      if (!entered.emplace_back(open_in(here, name, O_DIRECTORY))) break;
    } else if (!is_hidden_ || !is_hidden_(name)) {
      OpenFile file;
      // Merely opening a pipe would wake its writer.
      if (fstatat(here, name.c_str(), &file.facts, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(file.facts.st_mode))
        break;
      file.descriptor = open_in(here, name, 0);
      if (fstat(file.descriptor.get(), &file.facts) == 0 && S_ISREG(file.facts.st_mode)) return file;
    }
  }
  return std::nullopt;
}

void Tree::walk(const Visitor& visit, const fs::path& after) const {
  if (root_) walk(root_.get(), {}, visit, after);
}

bool Tree::walk(int directory, const fs::path& path, const Visitor& visit, const fs::path& after) const {
  if (std::cmp_greater(std::distance(path.begin(), path.end()), most_depth))
    throw InputError("directories are nested more than {} deep", most_depth);
  for (const std::string& name : names_in(directory)) {
    const fs::path entry = path / name;
    const bool is_due = entry > after;
    if (!is_due && !(after.string() + '/').starts_with(entry.string() + '/')) continue;
    if (const Descriptor inner = open_in(directory, name, O_DIRECTORY)) {
      if ((is_due && !visit(entry, nullptr)) || !walk(inner.get(), entry, visit, after)) return false;
    } else if (const auto file = is_due ? open(entry.string()) : std::nullopt;
               file && !visit(entry, &*file)) {
      return false;
    }
  }
  return true;
}

}  // namespace shoal::api
