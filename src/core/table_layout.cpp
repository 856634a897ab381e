#include "core/table_layout.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <tuple>

#include "core/numeral.hpp"
#include "core/table.hpp"

namespace shoal {
namespace {

constexpr std::size_t max_title_lines = 1000;
constexpr std::size_t max_header_bytes = 1 << 20;  // With the titles above it.
constexpr std::string_view digits = "0123456789";
/// Commas come late, because they may be decimal marks.
constexpr std::string_view number_delimiters = ";\t, ";

bool is_number(const std::string& cell) {
  return parse_numeral(without_padding(cell)).has_value();
}

/// Between spaces, the unit in "Depth (km)" is no name of its own.
Cells peek_names(const TableScanner& scanner, char delimiter) {
  Cells names;
  for (std::string& cell : scanner.peek_row(delimiter)) {
    if (delimiter == ' ' && !names.empty() && cell.find_first_of("([") == 0 &&
        cell.find_first_of(digits) != 1) {
      names.back() += ' ' + cell;
    } else {
      names.push_back(std::move(cell));
    }
  }
  return names;
}

/// Calls `visit` at each of the first rows, until it returns true.
void search_start(std::string_view text, auto visit) {
  TableScanner scanner(text);
  scanner.skip_to_row();
  const TableScanner first = scanner;
  for (; scanner.skip_to_row() && scanner.line() - first.line() <= max_title_lines &&
         first.rest().size() - scanner.rest().size() <= max_header_bytes;
       scanner.skip_line()) {
    if (visit(scanner)) return;
  }
}

/// Whether the next row has a number under one of these names. A title that only mentions them has none.
bool has_numbers_below(TableScanner scanner, char delimiter, const Cells& names,
                       const std::set<std::string>& wanted) {
  Cells cells;
  if (!scanner.read_row(delimiter, cells) || !scanner.skip_to_row()) return false;
  cells = scanner.peek_row(delimiter);
  if (cells.size() < filled_width(names)) return false;
  for (std::size_t k = 0; k < filled_width(names); ++k) {
    if (wanted.contains(names[k]) && is_number(cells[k])) return true;
  }
  return false;
}

Cells trimmed_to(Cells cells, std::size_t width) {
  cells.resize(std::max(filled_width(cells), std::min(width, cells.size())));
  return cells;
}

/// Whether a row is data, however faulty. To take it for a header or a title would lose it in silence.
bool holds_values(const Cells& cells) {
  if (std::ranges::any_of(cells, is_number)) return true;
  if (filled_width(cells) == 0) return false;
  const auto is_error = [](const std::string& cell) { return is_missing(cell) || cell.starts_with('#'); };
  if (std::ranges::all_of(cells, is_error)) return true;
  // A lone cell has no neighbour to show that it is a mistyped number, such as 1.5x or (3).
  const std::string& cell = cells.front();
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0 || letter >= 0x80; };
  return filled_width(cells) == 1 && cell.find_first_of(digits) <= 1 &&
         (cell.substr(std::min(cell.find_first_not_of(digits, 1), cell.size())).starts_with('.') ||
          std::ranges::none_of(cell, is_letter));
}

/// pandas and R leave the column of row labels without a name, and pandas may number the others.
bool heads_labelled_rows(const Cells& cells, std::size_t width) {
  if (cells.size() != width + 1 || !cells.front().empty()) return false;
  for (std::size_t k = 1; k <= width; ++k) {
    if (cells[k].empty() || (is_number(cells[k]) && cells[k] != std::to_string(k - 1))) return false;
  }
  return true;
}

/// The layout if the table has no titles, and `scanner` is at its first row or at a header over labels.
std::optional<TableLayout> layout_at(const TableScanner& scanner, std::span<const std::size_t> widths) {
  for (const char delimiter : number_delimiters) {
    Cells cells = trimmed_to(scanner.peek_row(delimiter), 0);
    for (const std::size_t width : widths) {
      TableLayout layout{scanner, delimiter, width, scanner.line()};
      if (cells.size() == width && std::ranges::all_of(cells, is_number)) {
        if (width == 1) layout.delimiter = ',';
        return layout;
      }
      Cells header;
      if (!heads_labelled_rows(cells, width) || !layout.body.read_row(delimiter, header) ||
          !layout.body.skip_to_row() || filled_width(layout.body.peek_row(delimiter)) != width + 1) {
        continue;
      }
      layout.names.assign(cells.begin() + 1, cells.end());
      layout.has_labels = true;
      return layout;
    }
  }
  return std::nullopt;
}

/// For a table with no faultless row, so that its faults can be named.
std::optional<TableLayout> layout_of_first_row(std::string_view text, std::span<const std::size_t> widths) {
  TableScanner scanner(text);
  if (!scanner.skip_to_row()) return std::nullopt;
  for (const char delimiter : number_delimiters) {
    const Cells cells = scanner.peek_row(delimiter);
    for (const std::size_t width : widths) {
      if ((width == 1 && delimiter != ',') || trimmed_to(cells, width).size() != width) continue;
      TableLayout layout{scanner, delimiter, width, scanner.line()};
      if (holds_values(cells)) return layout;
      if (apparent_width(text).first == scanner.line()) continue;  // It has numbers if split another way.
      layout.body.read_row(delimiter, layout.names);
      layout.names.resize(width);
      return layout;
    }
  }
  return std::nullopt;
}

/// Reads what stands above the first faultless row. Values there are data, unless a header follows them.
void find_header_above(std::string_view text, TableLayout& layout) {
  const TableScanner faultless = layout.body;
  bool is_complete = false;
  bool has_lone_title = false;
  search_start(text, [&](const TableScanner& scanner) {
    if (scanner.line() >= faultless.line()) return true;
    Cells cells = trimmed_to(peek_names(scanner, layout.delimiter), layout.width);
    has_lone_title = cells.size() == 1;
    const bool is_broken =
        cells.empty() && scanner.rest_of_line().find_first_of(digits) != std::string_view::npos;
    if (is_broken || holds_values(cells)) {
      if (layout.body.line() == faultless.line()) layout.body = scanner;
    } else if (const bool completes = std::ranges::count(cells, "") == 0;
               cells.size() == layout.width && (completes || !is_complete)) {
      is_complete = completes;
      layout.names = std::move(cells);
      layout.line = scanner.line();
      layout.body = faultless;
    }
    return false;
  });
  if (!layout.names.empty()) return;
  layout.line = layout.body.line();
  // Under a single name, 1,5 is likelier one number than two.
  const auto whole_line = parse_numeral(faultless.rest_of_line());
  if (has_lone_title && layout.width == 2 && whole_line && whole_line->mark == ',') layout.delimiter = ';';
}

Cells names_in_comment(std::string_view text, const TableLayout& layout) {
  TableScanner above(text);
  while (above.line() + 1 < layout.line) above.skip_line();
  if (!above.skip_comment_mark()) return {};
  for (const char delimiter : number_delimiters) {
    const Cells names = trimmed_to(peek_names(above, delimiter), 0);
    if (names.size() == layout.width && !holds_values(names)) return names;
  }
  return {};
}

}  // namespace

std::optional<TableLayout> layout_by_names(std::string_view text, std::span<const std::string> expected) {
  std::set<std::string> wanted;
  for (const std::string& name : expected) wanted.insert(Table::plain_name(name));
  std::optional<TableLayout> best;
  // More names win. Between equals, a line beats a comment, and then one with numbers below it beats others.
  std::tuple<std::size_t, bool, bool> best_score{0, true, true};
  for (TableScanner scanner(text.substr(0, max_header_bytes));
       !scanner.done() && scanner.line() <= max_title_lines; scanner.skip_line()) {
    const bool is_comment = scanner.skip_comment_mark();
    for (const char delimiter : std::string_view(",;\t ")) {
      Cells names = peek_names(scanner, delimiter);
      std::set<std::string_view> present;
      for (std::string& name : names) {
        name = Table::plain_name(name);
        if (wanted.contains(name)) present.insert(name);
      }
      if (present.empty()) continue;
      const std::tuple score{present.size(), !is_comment,
                             has_numbers_below(scanner, delimiter, names, wanted)};
      if (score <= best_score) continue;
      best_score = score;
      best = TableLayout{TableScanner(text), delimiter, 0, scanner.line()};
    }
    if (best && best_score == std::tuple{wanted.size(), true, true}) break;
  }
  if (!best) return std::nullopt;
  while (best->body.line() < best->line) best->body.skip_line();
  best->body.skip_comment_mark();
  best->names = peek_names(best->body, best->delimiter);
  if (Cells passed; !best->body.read_row(best->delimiter, passed)) return std::nullopt;
  best->names.resize(best->width = filled_width(best->names));
  return best;
}

std::optional<TableLayout> layout_by_width(std::string_view text, std::span<const std::size_t> widths) {
  std::optional<TableLayout> layout;
  search_start(
      text, [&](const TableScanner& scanner) { return (layout = layout_at(scanner, widths)).has_value(); });
  if (!layout) return layout_of_first_row(text, widths);
  if (!layout->has_labels) find_header_above(text, *layout);
  if (layout->names.empty() && layout->width > 1) layout->hints = names_in_comment(text, *layout);
  return layout;
}

std::pair<std::size_t, std::size_t> apparent_width(std::string_view text) {
  std::pair<std::size_t, std::size_t> found;
  search_start(text, [&](const TableScanner& scanner) {
    for (const char delimiter : number_delimiters) {
      const Cells cells = trimmed_to(scanner.peek_row(delimiter), 0);
      const auto numbers = static_cast<std::size_t>(std::ranges::count_if(cells, is_number));
      if (numbers == 0 || 2 * numbers < cells.size()) continue;
      found = {scanner.line(), cells.size()};
      if (cells.size() > 1) break;
    }
    return found.first > 0;
  });
  return found;
}

}  // namespace shoal
