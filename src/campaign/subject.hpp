#pragma once

#include <map>

#include "campaign/workspace.hpp"

namespace shoal::campaign {

/// What a name such as p.x, r.energy or real_time stands for.
struct Subject {
  enum class Source { set, result, own_parameters, job };

  Source source = Source::set;
  std::size_t column = 0;  ///< For the source `job`, a JobRow::Column.
  bool is_numeric = false;

  bool operator==(const Subject& other) const { return source == other.source && column == other.column; }
};

/// The names that the jobs of one executable have.
class Subjects {
 public:
  Subjects(const View& view, const Executable& executable);

  const Subject* find(std::string_view name) const;
  /// Throws InputError, with the nearest name.
  Subject at(std::string_view name) const;
  /// The same for what can be averaged over jobs.
  std::vector<Subject> values(const std::vector<std::string>& names) const;

 private:
  std::map<std::string, Subject, std::less<>> by_name_;
};

}  // namespace shoal::campaign
