// The files of studies and of tsunamis.
#include <cmath>

#include "core/csv.hpp"
#include "core/table.hpp"
#include "pool/pool_file.hpp"
#include "study/optimization_table.hpp"
#include "study/problem_file.hpp"
#include "study/propagation_table.hpp"
#include "study/trace_file.hpp"
#include "surrogate/surrogate.hpp"
#include "targets.hpp"
#include "tsunami/netcdf_file.hpp"
#include "tsunami/observation.hpp"
#include "tsunami/scenario.hpp"
#include "tsunami/subfaults.hpp"
#include "tsunami/utc.hpp"
#include "tsunami/word_lines.hpp"

namespace shoal::fuzz {
namespace {

const tsunami::Frame japan({142, 38});

/// Whether a path in the text could lead out of the folder, also by way of an escape.
bool may_lead_out(std::string_view text) {
  return text.find_first_of("/\\~$") != text.npos || text.find("..") != text.npos;
}

/// The same text may be either.
std::filesystem::path saved_settings(std::string_view input) {
  return saved(input.starts_with('{') ? "settings.json" : "settings.toml", input);
}

void read_cells(const Table& table) {
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    if (table.names()[column].empty()) continue;
    for (std::size_t row = 0; row < table.rows(); ++row)
      accepts([&] { expect(std::isfinite(table.number(row, column))); });
  }
}

void table(std::string_view input) {
  const auto file = saved("table.csv", input);
  const std::vector<std::string> names{"x", "y"};
  accepts([&] { read_cells(Table::load(file, names)); });
  for (const std::size_t width : {1, 2}) accepts([&] { read_cells(Table::load(file, width)); });
}

/// What shoal writes into a cell, it reads back.
void csv_cell(std::string_view input) {
  if (!std::ranges::all_of(input, [](char sign) { return sign == '\n' || (sign >= ' ' && sign <= '~'); }))
    return;
  const std::vector<std::string> names{"x", "y"};
  const Table table = Table::load(saved("table.csv", "x,y\n1," + shoal::csv_cell(input) + '\n'), names);
  expect(table.rows() == 1 &&
         table.text(0, 1) == (looks_like_formula(input) ? "'" : "") + std::string(input));
}

void settings(std::string_view input) {
  accepts([&] {
    const Settings file = Settings::load(saved_settings(input));
    for (const std::string& key : file.keys()) {
      Json value;
      // Any value may become a config, which travels as JSON.
      if (accepts([&] { value = file.value(key); })) expect(accepts([&] { Json::parse(value.dump()); }));
      accepts([&] { file.numbers(key); });
      accepts([&] { file.table(key).keys(); });
      accepts([&] { file.tables(key); });
    }
  });
}

void problem(std::string_view input) {
  if (may_lead_out(input)) return;
  static const auto data = saved("data.csv", "y,sd\n1,0.5\n2,0.5\n");
  const auto path = saved_settings(input);
  accepts([&] { study::ProblemFile::read(path); });
  accepts([&] {
    const study::ProblemFile file = study::ProblemFile::read(path, study::DataIs::optional);
    accepts([&] { study::OptimizationTable(file, {}).goal({"a", "b"}); });
    study::PropagationTable(file, {}, {}).read_for_outputs({"a", "b"});
  });
}

void pools(std::string_view input) {
  accepts([&] { expect(!pool::read_pool_file(saved_settings(input)).empty()); });
}

void scenario(std::string_view input) {
  if (may_lead_out(input)) return;
  static const auto grid = saved("sea.xyz", "0 0 -1\n"), faults = saved("faults.csv", "lon,lat\n");
  accepts([&] {
    const auto read = tsunami::Scenario::load(saved_settings(input));
    for (const tsunami::Gauge& gauge : read.gauges) expect(read.domain.box.contains(gauge.xy));
  });
}

void grid(std::string_view input) {
  const auto file = saved("grid.asc", input);
  if (tsunami::NetcdfFile::recognises(file)) return;  // That parser is a library's.
  const tsunami::Box box{{-1e3, -1e3}, {1e3, 1e3}};
  for (const bool on_lonlat : {false, true}) {
    for (const auto& needed : {std::optional(box), std::optional<tsunami::Box>()}) {
      accepts([&] {
        const auto relief = tsunami::Relief::read({.path = file, .on_lonlat = on_lonlat}, japan, needed);
        if (needed) expect(std::isfinite(relief.at({0, 0})));
      });
    }
  }
}

void subfaults(std::string_view input) {
  accepts([&] {
    const auto faults = tsunami::read_subfaults(saved("faults.txt", input), japan, "top");
    const tsunami::Box extent = tsunami::uplift_extent(faults, {});
    expect(!faults.empty() && std::isfinite(extent.width()) && std::isfinite(extent.height()));
  });
}

void buoy(std::string_view input) {
  const tsunami::Scenario scenario{.domain = {.end_time = 7000, .start_time = 1299822384},
                                   .gauges = {{.observed = saved("buoy.txt", input)}}};
  accepts([&] {
    const tsunami::Observation record = tsunami::read_observations(scenario).at(0).value();
    expect(std::ranges::is_sorted(record.times) && record.times.size() == record.heights.size());
    expect(std::ranges::all_of(record.heights, [](double height) { return std::isfinite(height); }));
  });
}

void time(std::string_view input) {
  tsunami::parse_number(input);
  const auto seconds = tsunami::parse_time(std::string(input));
  if (!seconds) return;
  // A zone can move a time out of the years that are read.
  if (const auto again = tsunami::parse_time(tsunami::format_utc(*seconds)))
    expect(std::abs(*again - *seconds) < 2e-3);
}

void surrogate(std::string_view input) {
  accepts([&] {
    const auto model = shoal::surrogate::Surrogate::load(saved("surrogate.json", input));
    const Vector& point = model.data().points.at(0);
    model.accuracy();
    expect(model.covers(point));
    expect(join(model.evaluate(split(point, model.input_sizes({})), {})).size() ==
           total(model.output_sizes({})));
    model.predict_with_variances(point);
    model.slopes(point, point);
  });
}

void trace(std::string_view input) {
  accepts([&] {
    const auto read = study::TraceFile::read(saved("trace", input));
    for (const auto& request : read.requests)
      expect(request.server < read.servers.size() && request.client < read.clients.size() &&
             request.kind < read.kinds.size());
  });
}

}  // namespace

Targets file_targets() {
  return {{"table", table}, {"csv_cell", csv_cell}, {"settings", settings},   {"problem", problem},
          {"pools", pools}, {"scenario", scenario}, {"grid", grid},           {"subfaults", subfaults},
          {"buoy", buoy},   {"time", time},         {"surrogate", surrogate}, {"trace", trace}};
}

}  // namespace shoal::fuzz
