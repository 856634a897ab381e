#include "core/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/numeral.hpp"
#include "core/table_layout.hpp"
#include "core/text.hpp"

namespace shoal {
namespace {

constexpr std::size_t max_file_bytes = 256 << 20;

std::optional<Numeral> finite_numeral(std::string_view cell) {
  const std::optional<Numeral> numeral = parse_numeral(without_padding(cell));
  return numeral && std::isfinite(numeral->value) ? numeral : std::nullopt;
}

/// Says why a workbook, an archive or UTF-16 shows no table.
void refuse_if_binary(const std::filesystem::path& file, std::string_view content) {
  if (content.find('\0') == std::string_view::npos) return;
  throw InputError("{} is not UTF-8 text; unpack it, or save it as \"CSV UTF-8\"", file.string());
}

/// A single column has no delimiter, so a comma in it may be a decimal mark. Without a name above it, it may
/// as well be two columns.
void read_as_one_number(const TableScanner& row, bool has_name, Cells& cells) {
  if (filled_width(cells) == 1 && !cells.front().ends_with(';')) return;
  Cells whole = row.peek_row(';');
  const auto numeral = filled_width(whole) == 1 ? parse_numeral(whole.front()) : std::nullopt;
  if (numeral && numeral->separator != ',' && (has_name || whole.size() > 1)) cells = std::move(whole);
}

}  // namespace

std::string Table::plain_name(std::string_view text) {
  std::string name;
  for (const char letter : lower_case(text)) {
    const bool in_word = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
                         static_cast<unsigned char>(letter) >= 0x80;
    if (in_word || (!name.empty() && name.back() != '_')) name += in_word ? letter : '_';
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

Table Table::load(const std::filesystem::path& file, std::span<const std::string> expected) {
  const std::string content = read_file(file, max_file_bytes);
  std::optional<TableLayout> layout = layout_by_names(content, expected);
  if (!layout) {
    refuse_if_binary(file, content);
    throw InputError("{}: found no header; expected UTF-8 text with a line of column names such as \"{}\"",
                     file.string(), expected.empty() ? "" : expected.front());
  }
  Table table(file, std::move(*layout));
  std::ranges::transform(table.names_, table.keys_.begin(), plain_name);
  return table;
}

Table Table::load(const std::filesystem::path& file, std::span<const std::size_t> widths,
                  std::string_view advice) {
  const std::string content = read_file(file, max_file_bytes);
  refuse_if_binary(file, std::string_view(content).substr(0, 32));
  std::optional<TableLayout> layout = layout_by_width(content, widths);
  if (!layout) {
    refuse_if_binary(file, content);
    const auto [line, width] = apparent_width(content);
    if (line == 0) throw InputError("{} has no rows of numbers", file.string());
    throw InputError("{}:{}: expected {} column{}, but found {}{}{}", file.string(), line,
                     fmt::join(widths, " or "), widths.back() == 1 ? "" : "s", width,
                     advice.empty() ? "" : "; ", advice);
  }
  Table table(file, std::move(*layout));
  for (std::size_t k = 0; k < table.names_.size(); ++k) {
    if (table.names_[k].empty()) table.names_[k] = fmt::format("column {}", k + 1);
  }
  table.keys_ = table.names_;
  return table;
}

Table::Table(const std::filesystem::path& file, TableLayout layout)
    : file_(file.string()),
      delimiter_(layout.delimiter),
      header_line_(layout.line),
      names_(layout.names.empty() ? layout.hints : layout.names),
      keys_(layout.width) {
  names_.resize(layout.width);
  for (Cells cells; !layout.body.done();) {
    const TableScanner row = layout.body;
    if (layout.body.skip_comment_mark()) {
      layout.body.skip_line();
      continue;
    }
    if (!layout.body.read_row(delimiter_, cells))
      throw InputError("{}:{}: a quote is not closed, or text follows it", file_, row.line());
    if (layout.has_labels) {
      cells.erase(cells.begin());
    } else if (layout.width == 1 && delimiter_ == ',') {
      read_as_one_number(row, !layout.names.empty(), cells);
    }
    add_row(row.line(), cells, layout);
  }
}

void Table::add_row(std::size_t line, const Cells& cells, const TableLayout& layout) {
  const std::size_t filled = filled_width(cells);
  if (filled == 0) return;
  const std::size_t width = layout.width;
  if (filled > width || cells.size() < width) {
    const bool has_names = !layout.names.empty();
    const char* const advice = delimiter_ != ',' || filled < width ? ""
                               : width > 1
                                   ? "; if a comma is a decimal mark, split the columns by semicolons"
                                   : "; if the comma is a decimal mark, put the column's name above it";
    throw InputError("{}:{}: this row has {} value{}{}{}", file_, line, filled, filled == 1 ? "" : "s",
                     has_names ? fmt::format(", but the header on line {} has {} names", header_line_, width)
                               : fmt::format("; expected {}", counted(width, "column")),
                     advice);
  }
  const std::span<const std::string> row(cells.data(), width);
  // Tables that were joined repeat their header.
  if (std::ranges::equal(row, layout.names) && !finite_numeral(row.back())) return;
  for (const std::string& text : row) {
    cell_starts_.push_back(static_cast<std::uint32_t>((cells_ += text).size()));
    const std::optional<Numeral> numeral = finite_numeral(text);
    if (!numeral || numeral->may_be_whole) continue;
    point_.is_decimal |= numeral->mark == '.';
    comma_.is_decimal |= numeral->mark == ',';
    point_.separates_thousands |= numeral->separator == '.';
    comma_.separates_thousands |= numeral->separator == ',';
  }
  lines_.push_back(static_cast<std::uint32_t>(line));
}

std::optional<std::size_t> Table::column(std::string_view name) const {
  const std::string plain = plain_name(name);
  const auto found = std::ranges::find(keys_, plain);
  if (found == keys_.end()) return std::nullopt;
  if (std::ranges::count(keys_, plain) == 1) return found - keys_.begin();
  if (std::ranges::count(names_, name) != 1) fail_at_header(fmt::format("two columns are named {}", name));
  return std::ranges::find(names_, name) - names_.begin();
}

std::size_t Table::required_column(std::string_view name) const {
  if (const std::optional<std::size_t> found = column(name)) return *found;
  fail_at_header(fmt::format("there is no column named {}; the header has: {:.300}", name,
                             fmt::to_string(fmt::join(names_, ", "))));
}

std::string_view Table::cell(std::size_t row, std::size_t column) const {
  const std::size_t index = row * names_.size() + column;
  return std::string_view(cells_).substr(cell_starts_[index], cell_starts_[index + 1] - cell_starts_[index]);
}

bool Table::is_number(std::size_t row, std::size_t column) const {
  return finite_numeral(cell(row, column)).has_value();
}

double Table::number(std::size_t row, std::size_t column) const {
  const std::string_view written = without_padding(cell(row, column));
  const std::optional<Numeral> numeral = finite_numeral(written);
  if (!numeral) {
    const bool may_be_title = row == 0 && !is_number(0, 0) && rows() > 1 && is_number(1, column) &&
                              written.find_first_of("0123456789") != 0;
    fail(row, column,
         fmt::format(
             "{}{}",
             written.empty() ? "the value is missing" : fmt::format("\"{:.40}\" is not a number", written),
             may_be_title ? "; if this row is a title or gives units, start it with #" : ""));
  }
  if (!numeral->may_be_whole) return numeral->value;
  // The other numbers show what the mark means. If none does, a point is decimal, except between semicolons.
  const auto& [own, other] = numeral->mark == '.' ? std::tie(point_, comma_) : std::tie(comma_, point_);
  if (own.separates_thousands && !own.is_decimal) return std::round(1000 * numeral->value);
  if (!own.separates_thousands && !other.is_decimal &&
      (own.is_decimal || other.separates_thousands || (numeral->mark == '.' && delimiter_ != ';'))) {
    return numeral->value;
  }
  fail(row, column,
       fmt::format("\"{0}\" may have a decimal mark or a thousands separator; write {0}0 for a "
                   "fraction, or leave the separator out",
                   written));
}

void Table::fail(std::size_t row, std::size_t column, std::string_view message) const {
  throw InputError("{}:{}: {}: {}", file_, lines_[row], keys_[column], message);
}

void Table::fail_at_header(std::string_view message) const {
  throw InputError("{}:{}: {}", file_, header_line_, message);
}

}  // namespace shoal
