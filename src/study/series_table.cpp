#include "study/series_table.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/table_columns.hpp"
#include "surrogate/kernel_group.hpp"

namespace shoal::study {
namespace {

Vectors read_record(const Settings& table) {
  if (table.value("record").is_string()) {
    if (!table.has("columns"))
      return load_numbers(table.file("record"), 2, R"(name two, with columns = ["X", "Y"])");
    const std::vector<std::string> names = table.texts("columns");
    if (names.size() != 2) table.fail("columns", "needs the names of two columns, for x and y");
    const Table file = Table::load(table.file("record"), names);
    return numbers_in(file, columns_named(file, names));
  }
  const Json given = table.value("record");
  const auto is_pair = [](const Json& pair) {
    return pair.is_array() && pair.array().size() == 2 &&
           std::ranges::all_of(pair.array(),
                               [](const Json& x) { return x.is_number() && std::isfinite(x.number()); });
  };
  if (!given.is_array() || !std::ranges::all_of(given.array(), is_pair))
    table.fail("record", "must name a file, or list pairs of finite numbers");
  return to_vectors(given);
}

}  // namespace

SeriesEntry read_series_table(const Settings& table) {
  table.allow_only(
      {"title", "level", "name", "config", "points", "x", "x_label", "y_label", "record", "columns"});
  SeriesEntry entry{.title = table.text("title"), .where = table.where()};
  if (table.has("x_label")) entry.x_label = table.text("x_label");
  if (table.has("y_label")) entry.y_label = table.text("y_label");
  if (table.has("x")) entry.x = table.interval("x");
  if (table.has("points")) entry.points = table.count("points", 8, surrogate::max_points);
  if (table.has("record")) entry.record = read_record(table);
  std::ranges::sort(entry.record);
  return entry;
}

}  // namespace shoal::study
