#pragma once

#include "core/table.hpp"
#include "core/vectors.hpp"

namespace shoal {

/// Fails at the header if a name is missing.
inline Sizes columns_named(const Table& table, const std::vector<std::string>& names) {
  Sizes columns;
  for (const std::string& name : names) {
    const auto column = table.column(name);
    if (!column) table.fail_at_header("there is no column named " + name);
    columns.push_back(*column);
  }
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

}  // namespace shoal
