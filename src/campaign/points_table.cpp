#include <algorithm>
#include <cmath>

#include "campaign/fields.hpp"
#include "campaign/operations.hpp"
#include "campaign/parameters.hpp"
#include "core/csv.hpp"
#include "core/spelling.hpp"
#include "core/table.hpp"
#include "core/text.hpp"

namespace shoal::campaign {
namespace {

/// The parameter that a column is named after: exactly, or else in another case or punctuation. The names of
/// an export, p.<key>, count too.
std::size_t parameter_named(const Table& table, const std::string& name, const Parameters& parameters) {
  const std::string bare = name.starts_with("p.") ? name.substr(2) : name;
  std::vector<std::size_t> alike;
  Keys keys;
  for (std::size_t place = 0; place < parameters.size(); ++place) {
    const std::string& key = parameters[place].key;
    if (key == bare) return place;
    if (Table::plain_name(key) == Table::plain_name(bare)) alike.push_back(place);
    keys.emplace_back(key);
  }
  if (alike.empty())
    table.fail_at_header(unknown_name("parameter", name, keys) + "; rename or remove its column");
  if (alike.size() > 1) {
    table.fail_at_header(fmt::format("\"{}\" may mean {} or {}", name, keys[alike[0]], keys[alike[1]]));
  }
  return alike.front();
}

/// A spreadsheet saves true as TRUE.
std::string option_like(const std::string& text, const std::vector<std::string>& options) {
  const std::string lowered = lower_case(text);
  return std::ranges::count(options, lowered, lower_case) == 1
             ? *std::ranges::find(options, lowered, lower_case)
             : text;
}

Json value_at(const Table& table, std::size_t row, std::size_t column, const Parameter& parameter,
              bool is_export) {
  std::string text = table.text(row, column);
  if (is_export && text.starts_with('\'') && looks_like_formula(text.substr(1))) text.erase(0, 1);
  Json value = option_like(text, parameter.options);
  if (parameter.is_numeric() && !integer_in(text)) value = table.number(row, column);
  try {
    parameter.cast(value);
  } catch (const InputError& error) {
    table.fail(row, column, std::string_view(error.what()).substr(parameter.key.size() + 2));
  }
  return value;
}

}  // namespace

Json read_points(const std::filesystem::path& file, const Json& simulator) {
  const Parameters parameters = read_parameters(simulator.at("parameter_definitions").array());
  std::vector<std::string> expected;
  for (const Parameter& parameter : parameters)
    expected.insert(expected.end(), {parameter.key, "p." + parameter.key});
  const Table table = Table::load(file, expected);
  if (table.rows() == 0) table.fail_at_header("no points follow the header");

  const auto is_exported = [](const std::string& name) { return name.starts_with("p."); };
  const bool is_export =
      std::ranges::count(table.names(), "set_id") > 0 && std::ranges::any_of(table.names(), is_exported);
  std::vector<std::pair<std::size_t, const Parameter*>> columns;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    // The row numbers that pandas and R write.
    if (table.names()[column].empty() || table.names()[column] == "Unnamed: 0") continue;
    if (is_export && !is_exported(table.names()[column])) continue;
    const Parameter* parameter = &parameters[parameter_named(table, table.names()[column], parameters)];
    if (std::ranges::any_of(columns, [&](const auto& taken) { return taken.second == parameter; })) {
      table.fail_at_header(fmt::format("two columns are named {}", parameter->key));
    }
    columns.emplace_back(column, parameter);
  }
  Json::Array points;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    Json::Object point;
    for (const auto& [column, parameter] : columns) {
      point.emplace_back(parameter->key, value_at(table, row, column, *parameter, is_export));
    }
    points.emplace_back(std::move(point));
  }
  return points;
}

}  // namespace shoal::campaign
