#include "core/files.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/error.hpp"

namespace shoal {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  const auto check = [&](std::size_t size) {
    if (size > max_bytes)
      throw InputError("{} is larger than the limit of {} MiB", path.string(), max_bytes >> 20);
  };
  std::string content;
  if (struct stat facts{}; file && fstat(fileno(file.get()), &facts) == 0 && S_ISREG(facts.st_mode)) {
    check(facts.st_size);
    content.reserve(facts.st_size);
  }
  std::array<char, 1 << 16> block;
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    content.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    check(content.size());  // A pipe has no size, and a file may grow.
  }
  if (!file || std::ferror(file.get())) {
    throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  return content;
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  const std::string draft = fmt::format("{}.{}.part", path.string(), getpid());
  const File file(std::fopen(draft.c_str(), "wbe"));
  if (file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
      std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
      std::rename(draft.c_str(), path.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  std::remove(draft.c_str());
  throw Error("cannot write {}: {}", path.string(), std::strerror(cause));
}

bool write_all(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  return true;
}

bool lies_within(const std::filesystem::path& inner, const std::filesystem::path& outer) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

}  // namespace shoal
