#pragma once

#include <sys/stat.h>

#include <atomic>
#include <functional>
#include <string>

namespace shoal::oacis {

struct Transfer;

/// Beside a job's directory OACIS keeps the same files again, under its id and this suffix.
constexpr std::string_view archive_suffix = ".tar.bz2";

/// Copies from the source's tree into the workspace's. What it cannot read is listed as left out, and what it
/// cannot write is an Error. It never writes through a link. Thread-safe.
class FileCopier {
 public:
  struct Task {
    std::string from;  ///< Directories, each relative to its tree.
    std::string to;
    /// Whether users may have seen the copy. A file then appears only when it is whole, and one that they
    /// have changed stays.
    bool is_in_use = false;
  };
  /// Whether to copy the directory's entry of this name.
  using Choice = std::function<bool(std::string_view)>;

  explicit FileCopier(Transfer& transfer) : transfer_(transfer) {}

  /// Returns how many entries the directory has, chosen or not. One that is missing has none.
  std::size_t copy(const Task& task, const Choice& takes);
  /// Returns when all that was copied is on the disk.
  void flush() const;

  void count_second_copy() { ++second_copies_; }
  std::int64_t files() const { return files_; }
  std::int64_t bytes() const { return bytes_; }
  std::int64_t second_copies() const { return second_copies_; }

 private:
  struct Place;

  void copy_entry(const Place& place, const std::string& name);
  void copy_file(const Place& place, const std::string& name, const struct stat& original);
  void copy_link(const Place& place, const std::string& name);
  bool is_due(const Place& place, const std::string& name, const struct stat& original);
  std::size_t copy_entries(const Task& task, int source, int parent, const std::string& name, int depth,
                           const Choice& takes);
  void leave_out(const std::string& path, std::string_view cause);

  Transfer& transfer_;
  std::atomic<std::int64_t> files_ = 0;
  std::atomic<std::int64_t> bytes_ = 0;
  std::atomic<std::int64_t> second_copies_ = 0;
};

/// Calls `work` for each number below `count`, on several threads, and throws what it throws.
void share_out(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace shoal::oacis
