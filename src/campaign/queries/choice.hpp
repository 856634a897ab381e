#pragma once

#include "campaign/moments.hpp"
#include "campaign/queries/sheets.hpp"
#include "campaign/selection.hpp"

namespace shoal::campaign {

/// A selection, applied to the sheets.
class Choice {
 public:
  /// The caller will ask for the columns of `subjects`.
  Choice(SheetView& view, const Selection& selection, std::vector<Subject> subjects);

  const SetSheet& sets() const { return sets_; }
  const JobSheet& jobs() const { return *jobs_; }
  /// A subject of sets has a row for each set, and any other one for each job.
  const Column& column(const Subject& subject) const;
  std::vector<const Column*> columns(const std::vector<Subject>& subjects) const;

  /// Those that pass the conditions on parameters.
  Rows chosen_sets() const;
  /// Those whose means also pass the conditions on jobs.
  Rows sets_with_passing_means() const;
  /// Those of these sets that pass the rest.
  Rows chosen_jobs(const Rows& sets) const;
  /// For each set, the mean over its finished jobs.
  Column means(const Subject& subject) const;

 private:
  const Selection::Criteria& criteria_;
  const SetSheet& sets_;
  const JobSheet* jobs_;
};

/// Sums over the jobs of groups of sets.
class Tally {
 public:
  enum class NonFinite { spoils_the_mean, is_missing };

  /// `groups` has each set's group, or `no_row`.
  Tally(const JobSheet& sheet, const Rows& jobs, const Rows& groups, std::size_t group_count,
        const std::vector<const Column*>& values, NonFinite non_finite);

  const Counts& counts(Row group) const { return counts_[group]; }
  Row newest_finished(Row group) const { return newest_[group]; }
  /// The mean, se, sd, n and missing of each value, under these names.
  Json describe_values(Row group, const std::vector<std::string>& names) const;

 private:
  std::vector<Counts> counts_;
  Rows newest_;
  std::vector<Moments> moments_;
};

}  // namespace shoal::campaign
