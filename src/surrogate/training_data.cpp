#include "surrogate/training_data.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/numeral.hpp"
#include "core/table_columns.hpp"
#include "core/terminal.hpp"
#include "surrogate/kernel_group.hpp"

namespace shoal::surrogate {
namespace {

constexpr std::size_t max_inputs = 1000;
constexpr std::size_t max_values = 20'000'000;
constexpr double max_input = 1e100;  // Squared distances must stay finite.

/// One number is enough: a typo in another cell must be reported, not drop the column.
bool holds_a_number(const Table& table, std::size_t column) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.is_number(row, column)) return true;
  }
  return false;
}

std::vector<std::string> other_numeric_columns(const Table& table, const Sizes& inputs) {
  std::vector<std::string> names;
  std::vector<std::string> ignored;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    const std::string& name = table.names()[column];
    if (!name.empty() && std::ranges::count(inputs, column) == 0)
      (holds_a_number(table, column) ? names : ignored).push_back(name);
  }
  if (names.empty()) table.fail_at_header("there is no column of numbers beside the inputs");
  if (!ignored.empty())
    print_note(fmt::format("Columns without numbers are left out: {}", fmt::join(ignored, ", ")));
  return names;
}

}  // namespace

TrainingData TrainingData::from_table(const std::filesystem::path& file,
                                      const std::vector<std::string>& inputs,
                                      std::vector<std::string> outputs) {
  std::vector<std::string> named = inputs;
  named.insert(named.end(), outputs.begin(), outputs.end());
  const Table table = Table::load(file, named);
  const Sizes named_columns = columns_named(table, named);
  if (std::set(named_columns.begin(), named_columns.end()).size() < named.size())
    throw InputError("--input and --output name a column twice");
  if (table.rows() < 2) table.fail_at_header("a surrogate needs at least 2 rows below the header");
  const Sizes input_columns = columns_named(table, inputs);
  if (outputs.empty()) outputs = other_numeric_columns(table, input_columns);
  const Sizes output_columns = columns_named(table, outputs);

  TrainingData data{inputs, outputs, {inputs.size()}, {outputs.size()}};
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (std::ranges::any_of(output_columns,
                            [&](std::size_t column) { return is_missing(table.text(row, column)); }))
      continue;
    data.points.push_back(numbers_in(table, row, input_columns));
    data.values.push_back(numbers_in(table, row, output_columns));
  }
  if (data.points.size() < table.rows()) {
    print_note(fmt::format("{} of {} rows lack an output, and are left out.",
                           table.rows() - data.points.size(), table.rows()));
  }
  return data;
}

void TrainingData::check_size(std::size_t points, std::size_t inputs, std::size_t outputs) {
  if (points < 2 || points > max_points)
    throw InputError("a surrogate takes from 2 to {} points, not {}", max_points, points);
  if (inputs < 1 || inputs > max_inputs)
    throw InputError("a surrogate takes from 1 to {} inputs, not {}", max_inputs, inputs);
  if (outputs < 1 || outputs > max_values / points)
    throw InputError("a surrogate of {} points takes from 1 to {} outputs, not {}", points,
                     max_values / points, outputs);
}

void TrainingData::check() const {
  check_size(points.size(), input_names.size(), output_names.size());
  const auto are_rows = [&](const Vectors& rows, std::size_t width, const Sizes& sizes) {
    return rows.size() == points.size() && total(sizes) == width && std::ranges::max(sizes) <= width &&
           std::ranges::all_of(rows, [&](const Vector& row) {
             return row.size() == width &&
                    std::ranges::all_of(row, [](double x) { return std::isfinite(x); });
           });
  };
  if (!are_rows(points, input_names.size(), input_sizes) ||
      !are_rows(values, output_names.size(), output_sizes))
    throw InputError("each point needs a finite number for every input and output");
  for (const double x : join(points)) {
    if (std::abs(x) > max_input) throw InputError("an input may be at most {} in size, not {}", max_input, x);
  }
}

}  // namespace shoal::surrogate
