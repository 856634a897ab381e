#include "campaign/queries/choice.hpp"

#include <algorithm>

namespace shoal::campaign {
namespace {

void keep_passing(Rows& rows, const Column& column, const Condition& condition) {
  std::vector<std::optional<bool>> verdicts(column.text_count());  // A pattern is slow to match.
  const auto passes = [&](Row row) {
    if (!column.is_text(row)) return condition.holds(column.cell(row));
    std::optional<bool>& verdict = verdicts[column.code(row)];
    if (!verdict) verdict = condition.holds(column.cell(row));
    return *verdict;
  };
  std::size_t kept = 0;  // Without a branch, which half of random values would mispredict.
  for (const Row row : rows) {
    rows[kept] = row;
    kept += static_cast<std::size_t>(passes(row));
  }
  rows.resize(kept);
}

}  // namespace

Choice::Choice(SheetView& view, const Selection& selection, std::vector<Subject> subjects)
    : criteria_(selection.criteria()), sets_(view.sets(selection.simulator())) {
  for (const Condition& condition : criteria_.job_conditions) subjects.push_back(condition.subject());
  jobs_ = &view.jobs(selection.executable(), subjects);
}

const Column& Choice::column(const Subject& subject) const {
  return subject.source == Subject::Source::set ? sets_.parameters().at(subject.column)
                                                : *jobs_->column(subject);
}

std::vector<const Column*> Choice::columns(const std::vector<Subject>& subjects) const {
  std::vector<const Column*> all;
  all.reserve(subjects.size());
  for (const Subject& subject : subjects) all.push_back(&column(subject));
  return all;
}

Rows Choice::chosen_sets() const {
  Rows rows;
  if (criteria_.sets) {
    for (const Id& set : *criteria_.sets) rows.push_back(sets_.find(set));
  } else {
    rows = sets_.existing();
  }
  for (const Condition& condition : criteria_.set_conditions)
    keep_passing(rows, column(condition.subject()), condition);
  return rows;
}

Rows Choice::sets_with_passing_means() const {
  Rows rows = chosen_sets();
  for (const Condition& condition : criteria_.job_conditions)
    keep_passing(rows, means(condition.subject()), condition);
  return rows;
}

Rows Choice::chosen_jobs(const Rows& sets) const {
  std::vector<std::uint8_t> is_chosen(sets_.size());
  for (const Row set : sets) is_chosen[set] = 1;
  const JobSheet& jobs = *jobs_;
  Rows rows;
  const auto offer = [&](Row row) {
    if (is_chosen[jobs.set(row)] != 0 && jobs.exists(row) &&
        criteria_.takes(jobs.status(row), jobs.is_superseded(row)))
      rows.push_back(row);
  };
  if (criteria_.ids) {
    for (const auto& [set, job] : *criteria_.ids) offer(jobs.find(set, job));
  } else {
    rows.reserve(jobs.size());
    for (Row row = 0; row < jobs.size(); ++row) offer(row);
  }
  if (criteria_.has_versions())
    std::erase_if(rows, [&](Row row) { return !criteria_.takes_version(jobs.version(row)); });
  for (const Condition& condition : criteria_.job_conditions)
    keep_passing(rows, column(condition.subject()), condition);
  return rows;
}

Column Choice::means(const Subject& subject) const {
  const Column& values = column(subject);
  std::vector<Moments> moments(sets_.size());
  for (Row row = 0; row < jobs_->size(); ++row) {
    if (jobs_->exists(row) && jobs_->status(row) == Status::finished && values.is_number(row))
      moments[jobs_->set(row)].add(values.number(row));
  }
  Column means;
  means.reserve(sets_.size());
  for (Row set = 0; set < sets_.size(); ++set) {
    means.clear(set);
    if (const std::optional<double> mean = moments[set].mean()) means.set(set, *mean);
  }
  return means;
}

Tally::Tally(const JobSheet& sheet, const Rows& jobs, const Rows& groups, std::size_t group_count,
             const std::vector<const Column*>& values, NonFinite non_finite)
    : counts_(group_count), newest_(group_count, no_row), moments_(group_count * values.size()) {
  for (const Row job : jobs) {
    const Row group = groups[sheet.set(job)];
    if (group == no_row) continue;
    ++counts_[group][sheet.status(job)];
    if (sheet.status(job) != Status::finished) continue;
    if (newest_[group] == no_row || sheet.id(newest_[group]) < sheet.id(job)) newest_[group] = job;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double value = values[i]->number(job);
      if (non_finite == NonFinite::is_missing ? std::isfinite(value) : values[i]->is_number(job))
        moments_[group * values.size() + i].add(value);
    }
  }
}

Json Tally::describe_values(Row group, const std::vector<std::string>& names) const {
  Json::Object values;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Moments& moments = moments_[group * names.size() + i];
    values.emplace_back(names[i],
                        Json::Object{{"mean", moments.mean()},
                                     {"se", moments.standard_error()},
                                     {"sd", moments.deviation()},
                                     {"n", moments.count()},
                                     {"missing", counts_[group][Status::finished] - moments.count()}});
  }
  return values;
}

}  // namespace shoal::campaign
