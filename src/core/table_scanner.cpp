#include "core/table_scanner.hpp"

#include <algorithm>
#include <functional>

namespace shoal {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_break_space = "\xC2\xA0";

bool ends_line(char letter) {
  return letter == '\n' || letter == '\r';
}

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t';
}

std::string_view start_of(std::string_view text, auto is_stop) {
  return {text.begin(), std::ranges::find_if(text, is_stop)};
}

/// #DIV/0!, #NAME? and #N/A, also as spreadsheets in other languages spell them.
bool starts_with_spreadsheet_error(std::string_view text) {
  const std::string_view word = start_of(text, [](char letter) {
    return ends_line(letter) || is_blank(letter) || letter == ',' || letter == ';';
  });
  if (word == "#N/A" || word == "#N/B" || word == "#N/D" || word == "#NV") return true;
  return word.size() > 3 && (word.ends_with('!') || word.ends_with('?')) &&
         std::ranges::none_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

}  // namespace

std::size_t filled_width(const Cells& cells) {
  return std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty)).base() -
         cells.begin();
}

std::string_view without_padding(std::string_view cell) {
  while (!cell.empty() && (is_blank(cell.front()) || cell.starts_with(no_break_space)))
    cell.remove_prefix(is_blank(cell.front()) ? 1 : no_break_space.size());
  while (!cell.empty() && (is_blank(cell.back()) || cell.ends_with(no_break_space)))
    cell.remove_suffix(is_blank(cell.back()) ? 1 : no_break_space.size());
  return cell;
}

TableScanner::TableScanner(std::string_view text) : rest_(text) {
  skip(byte_order_mark);
}

std::string_view TableScanner::rest_of_line() const {
  return start_of(rest_, ends_line);
}

bool TableScanner::skip_comment_mark() {
  const std::string_view text = rest_.substr(start_of(rest_, std::not_fn(is_blank)).size());
  // An error in the first column must not hide its row.
  if (!text.starts_with('#') || starts_with_spreadsheet_error(text)) return false;
  rest_ = text.substr(1);
  return true;
}

void TableScanner::skip_line() {
  rest_.remove_prefix(rest_of_line().size());
  if (skip("\r\n") || skip("\n") || skip("\r")) ++line_;
  skip(byte_order_mark);  // Where two files were joined.
}

bool TableScanner::skip_to_row() {
  while (!done() &&
         (skip_comment_mark() || rest_of_line().find_first_not_of(" \t,;") == std::string_view::npos))
    skip_line();
  return !done();
}

bool TableScanner::read_row(char delimiter, Cells& cells) {
  cells.clear();
  while (true) {
    skip_padding(delimiter);
    if (cells.size() > max_columns) cells.pop_back();
    if (!skip("\"")) {
      cells.emplace_back(without_padding(take_unquoted(delimiter)));
    } else if (!take_quoted(cells.emplace_back())) {
      return false;
    }
    skip_padding(delimiter);
    if (done() || ends_line(rest_.front())) break;
    if (delimiter != ' ' && !skip({&delimiter, 1})) return false;
  }
  skip_line();
  return true;
}

Cells TableScanner::peek_row(char delimiter) const {
  Cells cells;
  return TableScanner(*this).read_row(delimiter, cells) ? cells : Cells{};
}

bool TableScanner::skip(std::string_view prefix) {
  const bool found = rest_.starts_with(prefix);
  if (found) rest_.remove_prefix(prefix.size());
  return found;
}

void TableScanner::skip_padding(char delimiter) {
  while (!done() && (rest_.front() == ' ' || (rest_.front() == '\t' && delimiter != '\t')))
    rest_.remove_prefix(1);
}

std::string_view TableScanner::take_unquoted(char delimiter) {
  const char also = delimiter == ' ' ? '\t' : delimiter;
  const std::string_view cell = start_of(
      rest_, [=](char letter) { return letter == delimiter || letter == also || ends_line(letter); });
  rest_.remove_prefix(cell.size());
  return cell;
}

bool TableScanner::take_quoted(std::string& cell) {
  while (true) {
    const std::size_t end = rest_.find('"');
    if (end == std::string_view::npos) return false;
    cell += rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    if (!skip("\"")) break;
    cell += '"';
  }
  line_ += std::ranges::count(cell, '\n');
  return true;
}

}  // namespace shoal
