#pragma once

#include <condition_variable>

#include "campaign/queries/sheet.hpp"

namespace shoal::campaign {

/// The sheets of a workspace. None is made before a query needs it, or `keep_ready` is called.
class Sheets {
 public:
  explicit Sheets(Workspace& workspace) : workspace_(workspace) {}

  void keep_ready();
  /// Whether this executable's jobs have been in memory.
  bool has(Key executable);

 private:
  friend class SheetView;

  /// A simulator's sets, and the jobs on them.
  struct Book {
    std::uint64_t revision;
    SetSheet sets;
    std::map<Key, JobSheet> jobs;
  };

  Workspace& workspace_;
  std::mutex mutex_;
  std::map<Key, std::unique_ptr<Book>> books_;
  std::mutex keys_mutex_;
  std::vector<Key> keys_;
  std::jthread keeper_;
};

/// A snapshot with sheets that agree with it. There is one at a time.
class SheetView {
 public:
  explicit SheetView(Workspace& workspace);

  const Snapshot& snapshot() const { return snapshot_; }
  const SetSheet& sets(const Executable& simulator) { return book(simulator).sets; }
  /// It has a column for each subject but those of sets. A later call ends its life.
  const JobSheet& jobs(const Executable& executable, std::span<const Subject> subjects);

 private:
  Sheets::Book& book(const Executable& simulator);
  bool catch_up(Sheets::Book& book, const Executable& simulator) const;

  Sheets& sheets_;
  std::scoped_lock<std::mutex> lock_;
  std::uint64_t revision_;  // The snapshot is no older.
  Snapshot snapshot_;
  std::vector<Key> caught_up_;
};

}  // namespace shoal::campaign
