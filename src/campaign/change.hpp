#pragma once

#include "campaign/job_row.hpp"
#include "campaign/workspace.hpp"

namespace shoal::campaign {

/// What a new job has beside its place.
struct JobContent {
  std::optional<std::int64_t> seed;
  std::optional<std::string> parameters;  ///< An analysis's cells.
  std::optional<std::string> earlier;
  std::optional<std::string> request_key;
  std::int64_t replaces = 0;  ///< How many of the earlier attempts go once it has finished.
};

/// A transaction; there is one at a time. Jobs come, go and change state only through its members, which keep
/// the tallies, the watches and the hosts in step. Unless it is committed, nothing has happened.
class Change : public View {
 public:
  enum class Files { keep, erase };

  explicit Change(Workspace& workspace);
  ~Change();
  void commit();

  double time() const { return time_; }
  Id new_id();
  /// Makes new ids sort after one that was made elsewhere, and differ from those that follow it there.
  void pass_id(const Id& foreign);
  /// Gives a new definition its key, id and times.
  void enrol(Record& record);
  /// From now on `catalog` is this copy.
  Catalog& edit_catalog();

  /// Returns no id if the simulator has this set already.
  Id add_set(const Executable& simulator, std::string_view parameters);
  /// The same for a set that has its id and time from elsewhere.
  Id add_set(const Executable& simulator, std::string_view parameters, const Id& set, double created_at);
  void add_job(const JobRef& job, const JobContent& content);
  /// The caller writes the new status to the row, with whatever else changes.
  void count_move(JobRef& job, Status to);
  void reorder(JobRef& job, Key order);
  /// It must be pending.
  void cancel(JobRef job);
  /// With its files go its analyses and the files of its earlier attempts.
  void remove(const JobRef& job, Files files);
  /// Takes out a job and its analyses, but leaves the files of those that have ended.
  void set_aside(const JobRef& job);
  /// Erases the files of the attempts that this job was made to replace.
  void discard_replaced(const JobRef& job);
  /// With all its jobs.
  void remove_set(const Executable& simulator, const Id& set);
  /// With all its jobs and sets. Its definition stays until the caller takes it out.
  void clear(const Executable& executable);
  /// The directory is erased by `Workspace::empty_trash`.
  void discard(const std::string& directory);

  std::string directory_of(const JobRef& job) const;

 private:
  Id& last_id();
  void count(const JobRef& job, std::int64_t change);
  void touch(const Touch& touched);
  void withdraw(const JobRef& job, Files files);
  void remove_row(const JobRef& job, Files files);
  std::vector<JobRef> refs_in(store::Statement& rows);

  std::unique_lock<std::mutex> lock_;
  const double time_ = time_now();
  const bool is_watched_;
  std::shared_ptr<const Catalog> original_catalog_;  // Keeps references from before an edit valid.
  std::shared_ptr<Catalog> edited_catalog_;
  std::optional<Id> last_id_;
  std::map<std::pair<Key, Status>, std::int64_t> tallies_;
  std::map<Key, std::int64_t> set_tallies_;
  std::vector<Move> moves_;
  std::vector<Touch> touches_;
  std::map<Key, std::vector<std::string>> withdrawn_;  // By host.
  bool adds_demand_ = false;
};

}  // namespace shoal::campaign
