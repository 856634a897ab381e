#include <algorithm>
#include <array>
#include <cmath>

#include "campaign/inputs.hpp"
#include "campaign/moments.hpp"
#include "campaign/operations.hpp"
#include "campaign/queries/choice.hpp"
#include "campaign/queries/table_writer.hpp"
#include "campaign/results.hpp"
#include "campaign/selection.hpp"
#include "core/spelling.hpp"

namespace shoal::campaign {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t max_columns = 10'000;
constexpr std::array<std::string_view, 2> format_names{"csv", "json"};

/// The result columns of a table.
class Columns {
 public:
  static constexpr std::size_t none = -1;

  /// Those that the request names, or else all that any of the chosen jobs has.
  Columns(const View& view, const Selection& selection, const Fields& request, bool only_numbers) {
    const std::vector<ResultColumn> all = result_columns(view.database(), selection.executable().key);
    places_.assign(all.size(), none);
    for (const std::size_t number : request.list("columns").empty() ? used(selection, all, only_numbers)
                                                                    : named(all, request.texts("columns"))) {
      if (places_[number] != none) continue;
      places_[number] = names_.size();
      names_.push_back(all[number].name);
    }
    if (names_.size() > max_columns) {
      throw InputError("the results have {} keys, and a table at most {}: name the columns", names_.size(),
                       max_columns);
    }
  }

  const Names& names() const { return names_; }
  std::size_t place_of(const Cell& cell) const { return places_.at(cell.column); }

 private:
  static std::vector<std::size_t> named(const std::vector<ResultColumn>& all, const Names& wanted) {
    Keys known;
    for (const ResultColumn& column : all) known.emplace_back(column.name);
    std::vector<std::size_t> numbers;
    for (const std::string& name : wanted) {
      auto found = std::ranges::find(known, name);
      if (found == known.end() && name.starts_with("r.")) found = std::ranges::find(known, name.substr(2));
      if (found == known.end()) throw InputError("{}", unknown_name("result", name, known));
      numbers.push_back(found - known.begin());
    }
    return numbers;
  }

  /// The first job usually has them all, which ends the search.
  static std::vector<std::size_t> used(const Selection& selection, const std::vector<ResultColumn>& all,
                                       bool only_numbers) {
    std::vector<bool> is_used(all.size());
    auto unseen = only_numbers ? std::ranges::count(all, true, &ResultColumn::is_numeric) : std::ssize(all);
    selection.for_each(Selection::Detail::brief, [&](const SetRow&, const JobRow& job) {
      Cell cell;
      for (CellReader reader(job.text(JobRow::result)); reader.next(cell);) {
        if (is_used.at(cell.column) || (only_numbers && !all[cell.column].is_numeric)) continue;
        is_used[cell.column] = true;
        --unseen;
      }
      return unseen > 0;
    });
    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < all.size(); ++number) {
      if (is_used[number]) numbers.push_back(number);
    }
    return numbers;
  }

  Names names_;
  std::vector<std::size_t> places_;
};

bool are_of_sets(const Selection& selection) {
  return selection.executable().target == Executable::Target::set;
}

void add_parameter_names(const Selection& selection, Names& names) {
  for (const Parameter& parameter : selection.simulator().parameters) names.push_back("p." + parameter.key);
  if (!selection.executable().is_analyzer()) return;
  for (const Parameter& parameter : selection.executable().parameters) names.push_back("a." + parameter.key);
}

void add_cells(TableWriter& table, std::string_view cells) {
  Cell cell;
  for (CellReader reader(cells); reader.next(cell);) table.add(cell);
}

/// The columns that tell how a result was made.
class Provenance {
 public:
  static Names names() {
    return {"host",      "hostname", "version",    "error",      "exit_code",
            "real_time", "cpu_time", "started_at", "finished_at"};
  }

  void add(const View& view, const JobRow& job, TableWriter& table) {
    const Key launch = job.integer(JobRow::launch);
    if (launch != 0 && !hosts_.contains(launch)) hosts_[launch] = Launch::load(view.database(), launch).host;
    table.add_word(hosts_[launch]);
    for (const JobRow::Column column : {JobRow::hostname, JobRow::version, JobRow::error}) {
      job.has(column) ? table.add_text(job.text(column)) : table.add_null();
    }
    job.has(JobRow::exit_code) ? table.add_integer(job.integer(JobRow::exit_code)) : table.add_null();
    for (const JobRow::Column column : {JobRow::real_time, JobRow::cpu_time}) {
      job.has(column) ? table.add_real(job.real(column)) : table.add_null();
    }
    for (const JobRow::Column column : {JobRow::started_at, JobRow::finished_at}) {
      table.add_word(job.has(column) ? time_text(job.real(column)) : "");
    }
  }

 private:
  std::map<Key, std::string> hosts_;
};

void export_jobs(const View& view, const Selection& selection, const Columns& columns, bool with_provenance,
                 TableWriter::Format format, const TableWriter::Sink& sink) {
  const bool are_analyses = selection.executable().is_analyzer();
  Names names = are_analyses ? Names{"analysis_id", "status", "run_id", "set_id"}
                             : Names{"run_id", "status", "seed", "set_id"};
  add_parameter_names(selection, names);
  if (are_of_sets(selection)) names.emplace_back("stale");
  for (const std::string& name : columns.names()) names.push_back("r." + name);
  for (const std::string& name : with_provenance ? Provenance::names() : Names{}) names.push_back(name);

  TableWriter table(format, names, sink);
  Provenance provenance;
  Id last_set;
  std::string set_values;
  std::vector<std::optional<Cell>> cells(columns.names().size());
  const auto detail = with_provenance ? Selection::Detail::whole : Selection::Detail::brief;
  selection.for_each(detail, [&](const SetRow& set, const JobRow& job) {
    table.add_word(job.text(JobRow::id));
    table.add_word(name_of(job.status()));
    are_analyses ? table.add_word(job.text(JobRow::run_id)) : table.add_integer(job.integer(JobRow::seed));
    if (set.id == std::exchange(last_set, set.id)) {
      table.repeat(set_values, 1 + selection.simulator().parameters.size());
    } else {
      const std::size_t mark = table.mark();
      table.add_word(set.id);
      add_cells(table, set.parameters);
      set_values = table.since(mark);
    }
    if (are_analyses) add_cells(table, job.text(JobRow::parameters));
    if (are_of_sets(selection)) table.add_integer(is_stale(view, selection.simulator(), job) ? 1 : 0);
    Cell cell;
    for (CellReader reader(job.text(JobRow::result)); reader.next(cell);) {
      if (columns.place_of(cell) != Columns::none) cells[columns.place_of(cell)] = cell;
    }
    for (std::optional<Cell>& value : cells) {
      value ? table.add(*value) : table.add_null();
      value.reset();
    }
    if (with_provenance) provenance.add(view, job, table);
    table.end_row();
    return true;
  });
  table.finish();
}

/// The jobs of one set, and for analyses with the same parameters of their own.
struct Sample {
  Counts counts;
  std::vector<std::string> versions;
  std::vector<Moments> moments;

  void clear() {
    counts = {};
    versions.clear();
    moments.clear();
  }

  void add(const JobRow& job, const Columns& columns) {
    moments.resize(columns.names().size());
    const Status status = job.status();
    ++counts[status];
    if (status != Status::finished) return;
    const std::string_view version = job.text(JobRow::version);
    const auto place = std::ranges::lower_bound(versions, version, std::less<>{});
    if (place == versions.end() || *place != version) versions.emplace(place, version);
    Cell cell;
    for (CellReader reader(job.text(JobRow::result)); reader.next(cell);) {
      if (cell.is_number() && columns.place_of(cell) != Columns::none)
        moments[columns.place_of(cell)].add(cell.number());
    }
  }
};

void export_means(const Selection& selection, const Columns& columns, TableWriter::Format format,
                  const TableWriter::Sink& sink) {
  Names names{"set_id"};
  add_parameter_names(selection, names);
  names.insert(names.end(), {"runs", "finished", "failed", "versions"});
  for (const std::string& name : columns.names()) {
    names.insert(names.end(), {"r." + name, "stderr." + name, "n." + name, "missing." + name});
  }
  TableWriter table(format, names, sink);
  Id current;
  std::string parameters;
  std::map<std::string, Sample, std::less<>> samples;  // Reused from set to set.
  const auto write_set = [&] {
    for (auto& [own_parameters, sample] : samples) {
      if (sample.counts.total() == 0) continue;
      table.add_word(current);
      add_cells(table, parameters);
      add_cells(table, own_parameters);
      const Counts& counts = sample.counts;
      for (const std::int64_t count : {counts.total(), counts[Status::finished], counts[Status::failed]})
        table.add_integer(count);
      table.add_integer(std::ssize(sample.versions));
      for (const Moments& moments : sample.moments) {
        for (const std::optional<double> value : {moments.mean(), moments.standard_error()})
          value ? table.add_real(*value) : table.add_null();
        table.add_integer(moments.count());
        table.add_integer(counts[Status::finished] - moments.count());
      }
      table.end_row();
      sample.clear();
    }
  };
  selection.for_each(Selection::Detail::brief, [&](const SetRow& set, const JobRow& job) {
    if (set.id != current) {
      write_set();
      current = set.id;
      parameters = set.parameters;
    }
    samples[std::string(selection.executable().is_analyzer() ? job.text(JobRow::parameters) : "")].add(
        job, columns);
    return true;
  });
  write_set();
  table.finish();
}

/// The request with its conditions replaced by the sets that a list of sets shows under them.
Json with_whole_sets(Workspace& workspace, const Json& request, const Fields& fields) {
  SheetView sheets(workspace);
  const Selection selection = Selection::only_in(sheets.snapshot(), fields);
  const Choice choice(sheets, selection, {});
  Json::Array sets;
  for (const Row row : choice.sets_with_passing_means()) sets.emplace_back(choice.sets().id(row).text());
  Json::Object changed{{"simulator", selection.simulator().name}, {"sets", std::move(sets)}};
  for (const auto& [key, value] : request.object()) {
    if (key != "simulator" && key != "sets" && key != "where" && key != "filter")
      changed.emplace_back(key, value);
  }
  return changed;
}

}  // namespace

void export_results(Workspace& workspace, const Json& request,
                    const std::function<void(std::string_view)>& write) {
  const Keys keys = joined({Selection::keys(), {"format", "mean", "columns", "provenance", "whole_sets"}});
  const Fields given(request, keys);
  const Json resolved = given.flag("whole_sets") ? with_whole_sets(workspace, request, given) : request;
  const Fields fields(resolved, keys);
  const auto format = static_cast<TableWriter::Format>(fields.choice("format", format_names).value_or(0));
  const bool by_set = fields.flag("mean");
  if (by_set && fields.flag("provenance"))
    throw InputError("provenance belongs to single runs, not to their mean");
  const Snapshot view(workspace);
  Selection selection = Selection::only_in(view, fields);
  if (!fields.has("ids")) selection.leave_out_superseded();
  if (by_set && are_of_sets(selection)) throw InputError("an analyzer of sets has one row for each already");
  const Columns columns(view, selection, fields, by_set);
  if (by_set) {
    export_means(selection, columns, format, write);
  } else {
    export_jobs(view, selection, columns, fields.flag("provenance"), format, write);
  }
}

}  // namespace shoal::campaign
