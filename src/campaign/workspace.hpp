#pragma once

#include <mutex>
#include <thread>

#include "campaign/catalog.hpp"
#include "campaign/crew.hpp"
#include "campaign/journal.hpp"
#include "campaign/watches.hpp"

namespace shoal::campaign {

class Evaluators;
class Sheets;

/// A folder of records and results, and the hosts at work on it. All members are thread-safe. Read it through
/// a Snapshot, and change it through a Change.
class Workspace {
 public:
  static constexpr const char* database_name = "workspace.sqlite";
  static constexpr const char* backup_name = "backup.sqlite";
  static constexpr const char* results_name = "results";

  Workspace(const std::filesystem::path& folder, Crew::RunnerMaker make_runner,
            jobs::PoolStarter start_pool = {});
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path results() const { return folder_ / results_name; }
  Watches& watches() { return watches_; }
  Evaluators& evaluators() { return *evaluators_; }
  Crew& crew() { return crew_; }
  const Journal& journal() const { return journal_; }
  Sheets& sheets() { return *sheets_; }

  /// Erases the directories that changes have given up. Throws if one will not go.
  void empty_trash();
  /// No directory is erased while this is held.
  std::unique_lock<std::mutex> hold_trash() { return std::unique_lock(trash_mutex_); }

 private:
  friend class View;
  friend class Snapshot;
  friend class Change;

  const std::filesystem::path folder_;

  std::mutex write_mutex_;
  store::Database writer_;

  std::mutex read_mutex_;  // Makes a snapshot and its catalog agree.
  std::shared_ptr<const Catalog> catalog_;
  std::vector<std::unique_ptr<store::Database>> idle_readers_;

  std::mutex trash_mutex_;
  Journal journal_;
  std::shared_ptr<Sheets> sheets_;
  std::shared_ptr<Evaluators> evaluators_;
  Watches watches_;
  Crew crew_;
  std::jthread janitor_;
};

/// The workspace at one moment.
class View {
 public:
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  Workspace& workspace() const { return workspace_; }
  store::Database& database() const { return *database_; }
  const Catalog& catalog() const { return *catalog_; }
  std::int64_t set_count(const Executable& simulator) const;
  /// Of an executable's jobs.
  Counts counts(const Executable& executable) const;
  Counts counts(const Executable& executable, const Id& set) const;

 protected:
  explicit View(Workspace& workspace) : workspace_(workspace) {}
  ~View() = default;

  Workspace& workspace_;
  store::Database* database_ = nullptr;
  std::shared_ptr<const Catalog> catalog_;
};

/// A view that holds up no change, however long it lasts.
class Snapshot : public View {
 public:
  explicit Snapshot(Workspace& workspace);
  ~Snapshot();

 private:
  std::unique_ptr<store::Database> reader_;
};

}  // namespace shoal::campaign
