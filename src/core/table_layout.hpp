#pragma once

#include <optional>
#include <span>

#include "core/table_scanner.hpp"

namespace shoal {

/// Where in a text its table starts, and how it is split.
struct TableLayout {
  TableScanner body;
  char delimiter = ',';
  std::size_t width = 0;
  std::size_t line = 0;     ///< Of the header, or of the first row if there is none.
  Cells names = {};         ///< As written; none without a header.
  bool has_labels = false;  ///< A first column, not counted in the width, names or numbers the rows.
  Cells hints = {};  ///< Without a header: the names in a comment above the rows, as NumPy writes them.
};

/// The header is the line that holds the most of the expected names.
std::optional<TableLayout> layout_by_names(std::string_view text, std::span<const std::string> expected);

/// The first row of numbers that has one of the widths decides. Above it may stand a header and titles.
std::optional<TableLayout> layout_by_width(std::string_view text, std::span<const std::size_t> widths);

/// The line and the number of columns that a text seems to have, for a message. Zeros if it has no number.
std::pair<std::size_t, std::size_t> apparent_width(std::string_view text);

}  // namespace shoal
