#pragma once

#include <span>

#include "campaign/queries/column.hpp"
#include "campaign/subject.hpp"

// Copies in memory of the sets and the jobs, column by column. A pass over a million rows takes milliseconds
// here, and a quarter of a second in the database.
namespace shoal::campaign {

/// Finds rows, of which the first are in order and only the rest need a table.
class RowFinder {
 public:
  void add(const Id& id, Row row, bool follows_the_last) {
    if (row == in_order_ && follows_the_last) {
      ++in_order_;
    } else {
      others_[id] = row;
    }
  }
  /// `compare` tells where a row lies from the one sought.
  Row find(const Id& id, const auto& compare) const {
    for (Row low = 0, high = in_order_; low < high;) {
      const Row middle = low + (high - low) / 2;
      const std::strong_ordering order = compare(middle);
      if (order == std::strong_ordering::equal) return middle;
      (order == std::strong_ordering::less ? low = middle + 1 : high = middle);
    }
    const auto found = others_.find(id);
    return found == others_.end() ? no_row : found->second;
  }
  bool are_in_order(Row a, Row b) const { return a < in_order_ && b < in_order_; }

 private:
  Row in_order_ = 0;
  std::unordered_map<Id, Row, Id::Hash> others_;
};

/// The sets of a simulator. Removed ones keep their rows.
class SetSheet {
 public:
  SetSheet(const View& view, const Executable& simulator);
  void reread(const View& view, const Id& set);

  Row size() const { return ids_.size(); }
  bool exists(Row row) const { return exists_[row] != 0; }
  const Id& id(Row row) const { return ids_[row]; }
  Rows existing() const;
  Row find(const Id& set) const;
  bool precedes(Row a, Row b) const { return finder_.are_in_order(a, b) ? a < b : ids_[a] < ids_[b]; }
  const std::vector<Column>& parameters() const { return parameters_; }

  /// What its user has worked out from the parameters. It is forgotten when a set comes or goes.
  mutable Json summary;

 private:
  Row append(const Id& set);
  void fill(Row row, std::string_view cells);

  Key simulator_;
  std::vector<Id> ids_;
  std::vector<std::uint8_t> exists_;
  std::vector<Column> parameters_;
  RowFinder finder_;
};

/// The jobs of an executable. Removed ones keep their rows.
class JobSheet {
 public:
  /// It has the job's own numbers, the first few numeric results, and whatever else is `wanted`.
  JobSheet(const View& view, const Executable& executable, const SetSheet& sets, std::vector<Subject> wanted);
  /// Call it before `reread`.
  void add_new_results(const View& view);
  void reread(const View& view, const Id& set, const Id& job);

  Row size() const { return ids_.size(); }
  bool exists(Row row) const { return states_[row].exists; }
  Status status(Row row) const { return static_cast<Status>(states_[row].status); }
  bool is_superseded(Row row) const { return states_[row].is_superseded; }
  const Id& id(Row row) const { return ids_[row]; }
  Row set(Row row) const { return sets_of_[row]; }
  Row find(const Id& set, const Id& job) const;
  /// By their sets' ids, and then their own.
  bool precedes(Row a, Row b) const {
    return finder_.are_in_order(a, b) ? a < b
                                      : compare(a, sets_->id(set(b)), id(b)) == std::strong_ordering::less;
  }

  const Column& versions() const { return versions_; }
  std::string_view version(Row row) const { return versions_.text(row); }
  /// Null if it is not in memory.
  const Column* column(const Subject& subject) const;
  const std::vector<Subject>& wanted() const { return wanted_; }
  std::size_t own_parameter_count() const { return own_parameters_.size(); }

 private:
  struct State {
    std::uint8_t status : 3;
    bool is_superseded : 1;
    bool exists : 1;
  };

  std::strong_ordering compare(Row row, const Id& set, const Id& job) const;
  void keep_result(std::size_t column);
  Row append(Row set, const Id& job);
  void fill(Row row, const store::Statement& stored);

  Key executable_;
  bool analyzes_sets_;
  const SetSheet* sets_;
  std::vector<Subject> wanted_;
  std::vector<Id> ids_;
  Rows sets_of_;
  std::vector<State> states_;
  Column versions_;
  std::vector<Column> numbers_;
  std::vector<Column> own_parameters_;
  std::vector<Column> results_;
  Rows result_places_;  // By the number of the result.
  RowFinder finder_;
};

}  // namespace shoal::campaign
