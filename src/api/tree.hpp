#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>

#include "api/routes.hpp"
#include "core/descriptor.hpp"

namespace shoal::api {

/// A regular file, as it was when it was opened.
struct OpenFile {
  std::uint64_t size() const { return facts.st_size; }
  /// Throws Error if the file has shrunk meanwhile.
  void copy(std::uint64_t start, std::uint64_t length, const Writer& write) const;
  std::string tail(std::size_t most_bytes) const;

  Descriptor descriptor;
  struct stat facts{};
};

/// A directory that a simulator may be changing, from which no path and no symbolic link leads out. Each step
/// opens one name in a directory that is already open, and the kernel follows no link, so there is no race.
/// That needs no openat2, which the kernels of many clusters lack.
class Tree {
 public:
  static constexpr std::size_t most_depth = 64;
  using Filter = bool (*)(std::string_view name);
  /// Gets no file for a directory. Returns whether to go on.
  using Visitor = std::function<bool(const std::string& path, const OpenFile* file)>;

  /// `base` is trusted, and `directory` within it may pass through no link. If that is missing, the tree is
  /// empty. Files whose names are hidden do not exist.
  Tree(const std::filesystem::path& base, std::string_view directory, Filter is_hidden = nullptr);

  /// Follows the relative links that stay within the tree. Nothing for all but a regular file.
  std::optional<OpenFile> open(std::string_view path) const;
  /// Visits the directories, and what `open` opens, in the order of their paths, from after that of `after`.
  void walk(const Visitor& visit, const std::filesystem::path& after = {}) const;

 private:
  bool walk(int directory, const std::filesystem::path& path, const Visitor& visit,
            const std::filesystem::path& after) const;

  Descriptor root_;
  Filter is_hidden_;
};

}  // namespace shoal::api
