#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

struct TableLayout;

/// A table as people save it: split by commas, semicolons, tabs or spaces, with quotes, decimal
/// commas, title rows, comments that start with #, and empty rows. Every fault is an InputError
/// that gives the file and the line.
class Table {
 public:
  /// The header is the line that holds the most of the `expected` column names. Names match
  /// in any letter case and punctuation: "Depth (km)" is depth_km.
  static Table load(const std::filesystem::path& file, std::span<const std::string> expected);

  /// For numbers whose columns count by their place, with or without a header. If the table has none of the
  /// `widths`, the message ends in the `advice`.
  static Table load(const std::filesystem::path& file, std::span<const std::size_t> widths,
                    std::string_view advice);
  static Table load(const std::filesystem::path& file, std::size_t width, std::string_view advice = {}) {
    return load(file, {&width, 1}, advice);
  }

  /// Lower case, with one underscore for each run of spaces and punctuation between words.
  static std::string plain_name(std::string_view text);

  std::size_t rows() const { return lines_.size(); }
  /// As written. Columns that count by their place and have none are "column 1" and so on.
  const std::vector<std::string>& names() const { return names_; }
  /// Nothing if no column has this name. If several have, it must be written exactly as one of them is.
  std::optional<std::size_t> column(std::string_view name) const;
  /// The same, but an error if there is none.
  std::size_t required_column(std::string_view name) const;

  std::string text(std::size_t row, std::size_t column) const { return std::string(cell(row, column)); }
  bool is_number(std::size_t row, std::size_t column) const;  ///< Finite, though perhaps ambiguous.
  double number(std::size_t row, std::size_t column) const;   ///< Finite.

  [[noreturn]] void fail(std::size_t row, std::size_t column, std::string_view message) const;
  [[noreturn]] void fail_at_header(std::string_view message) const;

 private:
  /// How points or commas are used in the numbers that can be read in one way only.
  struct Usage {
    bool is_decimal = false;
    bool separates_thousands = false;
  };

  Table(const std::filesystem::path& file, TableLayout layout);
  void add_row(std::size_t line, const std::vector<std::string>& cells, const TableLayout& layout);
  std::string_view cell(std::size_t row, std::size_t column) const;

  std::string file_;
  char delimiter_;
  std::size_t header_line_;
  std::vector<std::string> names_;
  std::vector<std::string> keys_;  ///< The names as they are matched, and as messages give them.
  std::string cells_;              ///< The text of all cells, row after row.
  std::vector<std::uint32_t> cell_starts_{0};
  std::vector<std::uint32_t> lines_;
  Usage point_, comma_;
};

}  // namespace shoal
