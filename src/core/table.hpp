#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

/// A table as people save it: split by commas, semicolons, tabs or spaces, with quotes, decimal
/// commas, title rows, comments that start with #, and empty rows. Every fault is an InputError
/// that gives the file and the line.
class Table {
 public:
  /// The header is the first line that holds the most of the `expected` column names. Names match
  /// in any letter case and punctuation: "Depth (km)" is depth_km.
  static Table load(const std::filesystem::path& file, std::span<const std::string> expected);

  /// For a table of `width` columns whose names do not matter. Its first line that is no comment is the
  /// header, unless it holds a number.
  static Table load(const std::filesystem::path& file, std::size_t width);

  /// Lower case, with one underscore for each run of spaces and punctuation between words.
  static std::string plain_name(std::string_view text);

  std::size_t rows() const { return rows_.size(); }
  const std::vector<std::string>& names() const { return names_; }  ///< As written.
  /// Nothing if no column has this name; an error if two have.
  std::optional<std::size_t> column(std::string_view name) const;

  const std::string& text(std::size_t row, std::size_t column) const { return rows_[row].cells[column]; }
  double number(std::size_t row, std::size_t column) const;  ///< Finite.

  [[noreturn]] void fail(std::size_t row, std::size_t column, std::string_view message) const;
  [[noreturn]] void fail_at_header(std::string_view message) const;

 private:
  struct Row {
    std::size_t line = 0;
    std::vector<std::string> cells;
  };

  void add_rows(std::string_view text, std::size_t first_line);
  void add_row(Row row);

  std::string file_;
  char delimiter_ = ',';
  Row header_;
  std::vector<std::string> names_;
  std::vector<Row> rows_;
  bool has_decimal_point_ = false;  ///< In some number that can be read no other way.
  bool has_decimal_comma_ = false;
};

}  // namespace shoal
