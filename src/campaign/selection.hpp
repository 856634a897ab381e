#pragma once

#include <bitset>
#include <functional>

#include "campaign/condition.hpp"

namespace shoal::campaign {

struct SetRow {
  Id id;
  std::string_view parameters;  ///< Cells.
};

/// The runs or the analyses that a request means. It must not outlive its view.
class Selection {
 public:
  enum class Detail { brief, whole };
  /// Returns whether to go on. It may query the database, but not change it.
  using Visitor = std::function<bool(const SetRow&, const JobRow&)>;

  struct Criteria {
    std::optional<std::vector<Id>> sets;                ///< Sorted.
    std::optional<std::vector<std::pair<Id, Id>>> ids;  ///< With their sets, sorted.
    std::bitset<status_names.size()> statuses;
    std::optional<std::string> version;
    std::optional<std::string> unwanted_version;
    std::vector<Condition> set_conditions;
    std::vector<Condition> job_conditions;
    bool takes_superseded = true;

    bool takes(Status status, bool is_superseded) const {
      return statuses[number(status)] && (takes_superseded || !is_superseded);
    }
    bool has_versions() const { return version || unwanted_version; }
    bool takes_version(std::string_view its) const {
      return (!version || its == *version) && its != unwanted_version;
    }
  };

  static Keys keys();
  /// One selection, unless the request's ids belong to several executables.
  static std::vector<Selection> all_in(const View& view, const Fields& request);
  static Selection only_in(const View& view, const Fields& request);

  /// Reads all keys but those that name an executable.
  Selection(const View& view, const Executable& executable, const Fields& request);

  const View& view() const { return *view_; }
  const Criteria& criteria() const { return criteria_; }
  const Executable& executable() const { return *executable_; }
  const Executable& simulator() const { return view_->catalog().simulator_of(*executable_); }
  void keep_only(std::initializer_list<Status> statuses);
  /// Analyses of a set that a later one has replaced.
  void leave_out_superseded() { criteria_.takes_superseded = false; }
  /// Begins after this job, or for `for_each_set` after this set.
  void start_after(const Id& set, const Id& job);

  /// In the order of the sets' ids, and then of their own.
  void for_each(Detail detail, const Visitor& visit) const;
  /// Also those with no jobs. Throws InputError if a condition is not on parameters.
  void for_each_set(const std::function<bool(const SetRow&)>& visit) const;
  std::vector<JobRef> refs() const;

 private:
  void scan_sets(const std::function<bool(const SetRow&)>& visit) const;
  bool takes(const SetRow& set) const;
  bool takes(const JobRow& job) const;

  const View* view_;
  const Executable* executable_;
  Criteria criteria_;
  std::pair<Id, Id> after_;
};

/// The ids under a key, sorted and each once.
std::vector<Id> ids_in(const Fields& request, std::string_view key);
/// The ids of the sets of jobs that are in the order of a selection.
Json sets_of(const std::vector<JobRef>& jobs);
/// Throws NotFound.
JobRow job_row(const View& view, const Id& id);
const Executable& simulator_with_set(const View& view, const Id& set);

}  // namespace shoal::campaign
