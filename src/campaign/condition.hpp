#pragma once

#include <regex.h>

#include <memory>

#include "campaign/cells.hpp"
#include "campaign/job_row.hpp"
#include "campaign/workspace.hpp"

namespace shoal::campaign {

/// A test such as p1>=2 or r.phase~^ord, on the jobs of one executable. A missing value passes no test.
class Condition {
 public:
  enum class Source { set, result, own_parameters, job };

  /// Throws InputError.
  Condition(const View& view, const Executable& executable, std::string_view text);

  Source source() const { return subject_.source; }
  bool holds_for_set(std::string_view parameters) const {
    return holds(find_cell(parameters, subject_.column));
  }
  /// It needs a whole row, unless it is on a result.
  bool holds_for_job(const JobRow& job) const;

 private:
  enum class Relation { equal, unequal, at_most, at_least, below, above, matches };
  struct Subject {
    Source source = Source::set;
    std::size_t column = 0;
    bool is_numeric = false;
  };

  static std::map<std::string, Subject, std::less<>> subjects_of(const View& view,
                                                                 const Executable& executable);
  void read_operand(std::string_view operand);
  bool holds(const std::optional<Cell>& cell) const;
  bool holds(long double number) const;

  Subject subject_;
  Relation relation_ = Relation::equal;
  std::string text_;
  std::string json_;                  // The operand as compact JSON, if it is JSON.
  std::vector<long double> numbers_;  // Wide enough for every whole number of 64 bits.
  std::shared_ptr<regex_t> pattern_;
};

}  // namespace shoal::campaign
