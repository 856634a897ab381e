#include "campaign/subject.hpp"

#include "campaign/job_row.hpp"
#include "campaign/results.hpp"
#include "core/spelling.hpp"

namespace shoal::campaign {

Subjects::Subjects(const View& view, const Executable& executable) {
  using Source = Subject::Source;
  std::vector<std::pair<std::string, Subject>> bare;  // The first to claim a name has it.
  const auto add = [&](const char* prefix, const std::string& name, Subject subject) {
    by_name_.emplace(prefix + name, subject);
    bare.emplace_back(name, subject);
  };
  const auto add_parameters = [&](const char* prefix, const Parameters& parameters, Source source) {
    for (std::size_t i = 0; i < parameters.size(); ++i)
      add(prefix, parameters[i].key, {source, i, parameters[i].is_numeric()});
  };
  add_parameters("p.", view.catalog().simulator_of(executable).parameters, Source::set);
  if (executable.is_analyzer()) add_parameters("a.", executable.parameters, Source::own_parameters);
  for (const auto& [name, column] : {std::pair{"seed", JobRow::seed},
                                     {"real_time", JobRow::real_time},
                                     {"cpu_time", JobRow::cpu_time},
                                     {"exit_code", JobRow::exit_code}}) {
    bare.emplace_back(name, Subject{Source::job, column, true});
  }
  const std::vector<ResultColumn> columns = result_columns(view.database(), executable.key);
  for (std::size_t i = 0; i < columns.size(); ++i) add("r.", columns[i].name, {Source::result, i});
  by_name_.insert(bare.begin(), bare.end());
}

const Subject* Subjects::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &found->second;
}

Subject Subjects::at(std::string_view name) const {
  if (const Subject* subject = find(name)) return *subject;
  Keys names;
  for (const auto& [known, subject] : by_name_) names.emplace_back(known);
  throw InputError("{}", unknown_name("key", name, names));
}

std::vector<Subject> Subjects::values(const std::vector<std::string>& names) const {
  constexpr std::size_t max_values = 100;
  if (names.size() > max_values) throw InputError("at most {} values can be averaged at once", max_values);
  std::vector<Subject> subjects;
  for (const std::string& name : names) {
    if (subjects.emplace_back(at(name)).source == Subject::Source::set)
      throw InputError("{} is a parameter, and the same for all runs of a set", name);
  }
  return subjects;
}

}  // namespace shoal::campaign
