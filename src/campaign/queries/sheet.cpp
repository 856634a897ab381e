#include "campaign/queries/sheet.hpp"

#include <algorithm>

#include "campaign/job_row.hpp"
#include "campaign/results.hpp"

#define SHOAL_SHEET_ROWS                                                                                     \
  "SELECT set_id, id, status, superseded, version, result, parameters, seed, exit_code, real_time, cpu_time" \
  ", finished_at FROM jobs WHERE executable = ?"

namespace shoal::campaign {
namespace {

namespace at {
enum Place { set_id, id, status, superseded, version, result, parameters, numbers };
}
constexpr std::array number_columns{JobRow::seed, JobRow::exit_code, JobRow::real_time, JobRow::cpu_time,
                                    JobRow::finished_at};
constexpr std::size_t whole_numbers = 2;
constexpr std::size_t usual_results = 16;

void spread(std::string_view cells, Row row, std::vector<Column>& columns, const auto& place_of) {
  for (Column& column : columns) column.clear(row);
  Cell cell;
  for (CellReader reader(cells); reader.next(cell);) {
    if (const Row place = place_of(cell.column); place != no_row) columns.at(place).set(row, cell);
  }
}

/// With room to grow, so that the next sweep does not move them all.
std::size_t room_for(std::int64_t rows) {
  return rows + rows / 4;
}

}  // namespace

SetSheet::SetSheet(const View& view, const Executable& simulator)
    : simulator_(simulator.key), parameters_(simulator.parameters.size()) {
  const std::size_t room = room_for(view.set_count(simulator));
  ids_.reserve(room);
  for (Column& column : parameters_) column.reserve(room);
  auto& stored =
      view.database().query("SELECT id, parameters FROM sets WHERE simulator = ? ORDER BY id", {simulator_});
  while (stored.step()) fill(append(Id::stored(stored.text(0))), stored.text(1));
}

void SetSheet::reread(const View& view, const Id& set) {
  summary = Json();
  const Row row = find(set);
  auto& stored =
      view.database().query("SELECT parameters FROM sets WHERE simulator = ? AND id = ?", {simulator_, set});
  if (stored.step()) {
    fill(row == no_row ? append(set) : row, stored.text(0));
  } else if (row != no_row) {
    exists_[row] = 0;
  }
}

Rows SetSheet::existing() const {
  Rows rows;
  rows.reserve(size());
  for (Row row = 0; row < size(); ++row) {
    if (exists(row)) rows.push_back(row);
  }
  return rows;
}

Row SetSheet::find(const Id& set) const {
  return finder_.find(set, [&](Row row) { return ids_[row] <=> set; });
}

Row SetSheet::append(const Id& set) {
  finder_.add(set, size(), ids_.empty() || ids_.back() < set);
  ids_.push_back(set);
  exists_.emplace_back();
  return size() - 1;
}

void SetSheet::fill(Row row, std::string_view cells) {
  exists_[row] = 1;
  spread(cells, row, parameters_, std::identity{});
}

JobSheet::JobSheet(const View& view, const Executable& executable, const SetSheet& sets,
                   std::vector<Subject> wanted)
    : executable_(executable.key),
      analyzes_sets_(executable.is_analyzer() && executable.target == Executable::Target::set),
      sets_(&sets),
      wanted_(std::move(wanted)),
      numbers_(number_columns.size()),
      own_parameters_(executable.is_analyzer() ? executable.parameters.size() : 0) {
  add_new_results(view);
  for (const Subject& subject : wanted_) keep_result(subject.column);
  const std::size_t room = room_for(view.counts(executable).total());
  ids_.reserve(room);
  for (std::vector<Column>* columns : {&numbers_, &own_parameters_, &results_}) {
    for (Column& column : *columns) column.reserve(room);
  }
  auto& stored = view.database().query(SHOAL_SHEET_ROWS " ORDER BY set_id, id", {executable_});
  for (Row set = 0; stored.step();) {
    const std::string_view set_id = stored.text(at::set_id);
    const auto is_it = [&](Row row) { return row < sets.size() && std::string_view(sets.id(row)) == set_id; };
    if (!is_it(set)) set = is_it(set + 1) ? set + 1 : sets.find(Id::stored(set_id));
    fill(append(set, Id::stored(stored.text(at::id))), stored);
  }
}

void JobSheet::add_new_results(const View& view) {
  auto& stored = view.database().query(
      "SELECT numeric FROM result_columns WHERE executable = ? AND number >= ? ORDER BY number",
      {executable_, result_places_.size()});
  while (stored.step()) {
    result_places_.push_back(no_row);
    if (stored.integer(0) != 0 && results_.size() < usual_results) keep_result(result_places_.size() - 1);
  }
}

void JobSheet::reread(const View& view, const Id& set, const Id& job) {
  if (const Row row = find(set, job); row != no_row) states_[row].exists = false;
  // A new analysis of a set may supersede the others.
  auto& stored =
      analyzes_sets_
          ? view.database().query(SHOAL_SHEET_ROWS " AND set_id = ?", {executable_, set})
          : view.database().query(SHOAL_SHEET_ROWS " AND set_id = ? AND id = ?", {executable_, set, job});
  while (stored.step()) {
    const Id id = Id::stored(stored.text(at::id));
    const Row row = find(set, id);
    fill(row == no_row ? append(sets_->find(set), id) : row, stored);
  }
}

Row JobSheet::find(const Id& set, const Id& job) const {
  return finder_.find(job, [&](Row row) { return compare(row, set, job); });
}

const Column* JobSheet::column(const Subject& subject) const {
  if (subject.source == Subject::Source::own_parameters) return &own_parameters_.at(subject.column);
  if (subject.source == Subject::Source::job) {
    const auto number = static_cast<JobRow::Column>(subject.column);
    return &numbers_.at(std::ranges::find(number_columns, number) - number_columns.begin());
  }
  const Row place = result_places_.at(subject.column);
  return place == no_row ? nullptr : &results_[place];
}

std::strong_ordering JobSheet::compare(Row row, const Id& set, const Id& job) const {
  return std::tie(sets_->id(sets_of_[row]), ids_[row]) <=> std::tie(set, job);
}

void JobSheet::keep_result(std::size_t column) {
  if (result_places_.at(column) != no_row) return;
  result_places_[column] = results_.size();
  results_.emplace_back();
  if (size() > 0) results_.back().clear(size() - 1);
}

Row JobSheet::append(Row set, const Id& job) {
  if (set == no_row) throw Error("the job {} has no set; restore a backup", job.text());
  finder_.add(job, size(),
              ids_.empty() || compare(size() - 1, sets_->id(set), job) == std::strong_ordering::less);
  ids_.push_back(job);
  sets_of_.push_back(set);
  states_.emplace_back();
  return size() - 1;
}

void JobSheet::fill(Row row, const store::Statement& stored) {
  states_[row] = {static_cast<std::uint8_t>(stored.integer(at::status)),
                  analyzes_sets_ && stored.integer(at::superseded) != 0, true};
  versions_.clear(row);
  versions_.set(row, Cell{0, Cell::Kind::text, stored.text(at::version)});
  for (std::size_t i = 0; i < numbers_.size(); ++i) {
    const int place = at::numbers + static_cast<int>(i);
    numbers_[i].clear(row);
    if (stored.is_null(place)) continue;
    i < whole_numbers ? numbers_[i].set(row, stored.integer(place))
                      : numbers_[i].set(row, stored.real(place));
  }
  if (!own_parameters_.empty()) spread(stored.text(at::parameters), row, own_parameters_, std::identity{});
  spread(stored.text(at::result), row, results_,
         [&](std::size_t column) { return result_places_.at(column); });
}

}  // namespace shoal::campaign
