#pragma once

#include <numeric>

#include "core/table.hpp"
#include "core/vectors.hpp"

namespace shoal {

/// Fails at the header if a name is missing.
inline Sizes columns_named(const Table& table, const std::vector<std::string>& names) {
  Sizes columns;
  for (const std::string& name : names) columns.push_back(table.required_column(name));
  return columns;
}

inline Vector numbers_in(const Table& table, std::size_t row, const Sizes& columns) {
  Vector numbers;
  for (const std::size_t column : columns) numbers.push_back(table.number(row, column));
  return numbers;
}

/// Row by row.
inline Vectors numbers_in(const Table& table, const Sizes& columns) {
  Vectors rows;
  for (std::size_t row = 0; row < table.rows(); ++row) rows.push_back(numbers_in(table, row, columns));
  return rows;
}

/// The rows of a table whose columns count by their place. See Table::load.
inline Vectors load_numbers(const std::filesystem::path& file, std::size_t width, std::string_view advice) {
  Sizes columns(width);
  std::iota(columns.begin(), columns.end(), 0);
  return numbers_in(Table::load(file, width, advice), columns);
}

}  // namespace shoal
