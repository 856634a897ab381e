#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shoal {

using Cells = std::vector<std::string>;

/// Spreadsheets pad rows with empty cells. This counts up to the last cell that holds something.
std::size_t filled_width(const Cells& cells);

/// Cuts the text of a table into rows. It is cheap to copy, to try another delimiter from the same place.
class TableScanner {
 public:
  static constexpr std::size_t max_columns = 1'000'000;

  explicit TableScanner(std::string_view text);

  bool done() const { return rest_.empty(); }
  std::size_t line() const { return line_; }
  std::string_view rest() const { return rest_; }
  std::string_view rest_of_line() const;

  /// Passes the # that starts a comment, if one does.
  bool skip_comment_mark();
  void skip_line();
  /// Passes comments, and rows that hold nothing but delimiters. False at the end of the text.
  bool skip_to_row();

  /// Reads the next row. False if its quotes are unbalanced. It keeps one cell more than max_columns at most.
  bool read_row(char delimiter, Cells& cells);
  /// The next row without moving on; no cells if its quotes are unbalanced.
  Cells peek_row(char delimiter) const;

 private:
  bool skip(std::string_view prefix);
  void skip_padding(char delimiter);
  std::string_view take_unquoted(char delimiter);
  bool take_quoted(std::string& cell);

  std::string_view rest_;
  std::size_t line_ = 1;
};

/// Without the spaces, tabs and no-break spaces at its ends.
std::string_view without_padding(std::string_view cell);

}  // namespace shoal
