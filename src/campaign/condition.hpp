#pragma once

#include <regex.h>

#include <memory>

#include "campaign/cells.hpp"
#include "campaign/job_row.hpp"
#include "campaign/subject.hpp"

namespace shoal::campaign {

/// A test such as p1>=2 or r.phase~^ord, on the jobs of one executable. A missing value passes no test.
class Condition {
 public:
  using Source = Subject::Source;

  /// Throws InputError.
  Condition(const View& view, const Executable& executable, std::string_view text);

  const Subject& subject() const { return subject_; }
  Source source() const { return subject_.source; }
  bool holds(const std::optional<Cell>& cell) const;
  bool holds_for_set(std::string_view parameters) const {
    return holds(find_cell(parameters, subject_.column));
  }
  /// It needs a whole row, unless it is on a result.
  bool holds_for_job(const JobRow& job) const;

 private:
  enum class Relation { equal, unequal, at_most, at_least, below, above, matches };

  void read_operand(std::string_view operand);

  bool holds(long double number) const;

  Subject subject_;
  Relation relation_ = Relation::equal;
  std::string text_;
  std::string json_;                  // The operand as compact JSON, if it is JSON.
  std::vector<long double> numbers_;  // Wide enough for every whole number of 64 bits.
  std::shared_ptr<regex_t> pattern_;
};

}  // namespace shoal::campaign
