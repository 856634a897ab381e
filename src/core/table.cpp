#include "core/table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <utility>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace shoal {
namespace {

constexpr std::size_t max_file_bytes = 256 << 20;
constexpr std::size_t max_title_lines = 1000;
constexpr std::size_t max_header_bytes = 1 << 20;  // With the titles above it.
constexpr std::string_view delimiters = ",;\t ";
constexpr std::string_view blanks = " \t";
constexpr std::string_view line_ends = "\r\n";

void trim(std::string& text) {
  text.erase(text.find_last_not_of(blanks) + 1);
  text.erase(0, text.find_first_not_of(blanks));
}

/// Cuts text into records. It is cheap to copy, to try another delimiter from the same place.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {
    skip("\xEF\xBB\xBF");  // The byte order mark.
  }

  bool done() const { return rest_.empty(); }
  std::size_t line() const { return line_; }
  std::string_view rest() const { return rest_; }
  bool at_blank_line() const { return rest_.find_first_not_of(blanks) == rest_.find_first_of(line_ends); }

  bool skip_comment_mark() {
    const std::size_t first = rest_.find_first_not_of(blanks);
    if (first == std::string_view::npos || rest_[first] != '#') return false;
    // A spreadsheet's error in the first column must not hide its row.
    for (const std::string_view error :
         {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
      if (rest_.substr(first).starts_with(error)) return false;
    }
    rest_.remove_prefix(first + 1);
    return true;
  }

  void skip_line() {
    take_until(line_ends);
    if (skip("\r\n") || skip("\n") || skip("\r")) ++line_;
  }

  /// The next record's cells, or nothing if its quotes are unbalanced.
  std::optional<std::vector<std::string>> record(char delimiter) {
    const std::string_view padding = delimiter == '\t' ? " " : blanks;
    const std::string stops =
        std::string(line_ends) + (delimiter == ' ' ? std::string(blanks) : std::string{delimiter});
    std::vector<std::string> cells;
    while (true) {
      skip_any(padding);
      const bool is_quoted = skip("\"");
      std::optional<std::string> cell = is_quoted ? quoted() : std::string(take_until(stops));
      if (!cell) return std::nullopt;
      if (!is_quoted) trim(*cell);
      cells.push_back(std::move(*cell));
      skip_any(padding);
      if (done() || line_ends.find(rest_.front()) != std::string_view::npos) break;
      if (delimiter != ' ' && !skip({&delimiter, 1})) return std::nullopt;
    }
    skip_line();
    return cells;
  }

 private:
  bool skip(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    if (found) rest_.remove_prefix(prefix.size());
    return found;
  }

  void skip_any(std::string_view letters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(letters), rest_.size()));
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::optional<std::string> quoted() {
    std::string cell(take_until("\""));
    while (skip("\"\"")) (cell += '"') += take_until("\"");
    line_ += std::ranges::count(cell, '\n');
    return skip("\"") ? std::optional(cell) : std::nullopt;
  }

  std::string_view rest_;
  std::size_t line_ = 1;
};

struct Header {
  std::size_t line;
  std::vector<std::string> names;
  char delimiter;
};

std::optional<Header> find_header(Scanner scanner, std::span<const std::string> expected) {
  std::vector<std::string> wanted;
  for (const std::string& name : expected) wanted.push_back(Table::plain_name(name));
  std::optional<Header> best;
  // More names win. Between equals, a line beats a comment, which may only mention the names.
  std::pair<std::ptrdiff_t, bool> best_score{0, true};
  for (; !scanner.done() && scanner.line() <= max_title_lines; scanner.skip_line()) {
    const bool comment = scanner.skip_comment_mark();
    for (const char delimiter : delimiters) {
      Scanner trial = scanner;
      std::vector<std::string> names = trial.record(delimiter).value_or(std::vector<std::string>{});
      for (std::string& name : names) name = Table::plain_name(name);
      const auto present = [&](const std::string& name) { return std::ranges::count(names, name) > 0; };
      const std::pair score{std::ranges::count_if(wanted, present), !comment};
      if (score <= best_score) continue;
      best_score = score;
      best = Header{scanner.line(), std::move(names), delimiter};
    }
  }
  return best;
}

/// A number as written, with either decimal mark.
struct Numeral {
  double value;
  char mark;          ///< 0 if it has none.
  bool may_be_whole;  ///< As in 1,234 or 1.234, the mark could separate thousands.
};

std::optional<Numeral> parse_numeral(std::string text) {
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";
  trim(text);
  if (text.starts_with(typeset_minus)) text.replace(0, typeset_minus.size(), "-");
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  Numeral numeral{};
  if (const std::size_t mark = text.find_first_of(".,"); mark != std::string::npos) {
    const std::size_t first = text.starts_with('-') ? 1 : 0;
    numeral.mark = std::exchange(text[mark], '.');
    numeral.may_be_whole = mark > first && mark - first <= 3 && text[first] != '0' &&
                           text.size() == mark + 4 && text.find_first_of("eE") == std::string::npos;
  }
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), numeral.value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(numeral.value)) {
    return std::nullopt;
  }
  return numeral;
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
  std::optional<Header> header =
      find_header(Scanner(std::string_view(content).substr(0, max_header_bytes)), expected);
  Table table;
  table.file_ = file.string();
  if (!header) {
    throw InputError("{}: found no header; expected UTF-8 text with a line of column names such as \"{}\"",
                     table.file_, expected.empty() ? "" : expected.front());
  }
  table.delimiter_ = header->delimiter;
  table.header_ = {header->line, std::move(header->names)};
  Scanner body(content);
  while (body.line() < header->line) body.skip_line();
  body.skip_comment_mark();
  table.names_ = body.record(table.delimiter_).value_or(table.header_.cells);
  table.add_rows(body.rest(), body.line());
  return table;
}

Table Table::load(const std::filesystem::path& file, std::size_t width) {
  const std::string content = read_file(file, max_file_bytes);
  Scanner first(content);
  while (!first.done() && (first.skip_comment_mark() || first.at_blank_line())) first.skip_line();
  Table table;
  table.file_ = file.string();
  if (first.done()) throw InputError("{} has no rows", table.file_);
  // Commas come late, because they may be decimal marks. A single column is taken to have none.
  for (const char delimiter : std::string_view(width == 1 ? "," : ";\t, ")) {
    Scanner after = first;
    auto cells = after.record(delimiter).value_or(std::vector<std::string>{});
    while (cells.size() > width && cells.back().empty()) cells.pop_back();
    if (cells.size() != width) continue;
    const bool named =
        std::ranges::none_of(cells, [](const auto& cell) { return parse_numeral(cell).has_value(); });
    for (std::size_t i = 0; i < width; ++i) {
      if (!named || cells[i].empty()) cells[i] = fmt::format("column {}", i + 1);
    }
    table.delimiter_ = delimiter;
    table.names_ = cells;
    table.header_ = {first.line(), std::move(cells)};
    const Scanner& body = named ? after : first;
    table.add_rows(body.rest(), body.line());
    return table;
  }
  throw InputError("{}:{}: expected {} column{}", table.file_, first.line(), width, width == 1 ? "" : "s");
}

void Table::add_rows(std::string_view text, std::size_t first_line) {
  for (Scanner body(text); !body.done();) {
    const std::size_t line = first_line + body.line() - 1;
    if (body.skip_comment_mark()) {
      body.skip_line();
    } else if (auto cells = body.record(delimiter_)) {
      add_row({line, std::move(*cells)});
    } else {
      throw InputError("{}:{}: a quote is not closed, or text follows it", file_, line);
    }
  }
}

void Table::add_row(Row row) {
  // Spreadsheets pad rows with empty cells, so only cells that hold something count.
  const auto filled = [](const std::vector<std::string>& cells) {
    return static_cast<std::size_t>(
        std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty)).base() -
        cells.begin());
  };
  if (filled(row.cells) == 0) return;
  const std::size_t width = filled(header_.cells);
  if (filled(row.cells) > width || row.cells.size() < width) {
    const bool may_be_split = delimiter_ == ',' && filled(row.cells) > width;
    throw InputError("{}:{}: this row has {} values, but the header on line {} has {} names{}", file_,
                     row.line, filled(row.cells), header_.line, width,
                     may_be_split ? "; is a comma a decimal mark?" : "");
  }
  for (const std::string& cell : row.cells) {
    if (const auto numeral = parse_numeral(cell); numeral && !numeral->may_be_whole) {
      has_decimal_point_ |= numeral->mark == '.';
      has_decimal_comma_ |= numeral->mark == ',';
    }
  }
  rows_.push_back(std::move(row));
}

std::optional<std::size_t> Table::column(std::string_view name) const {
  const std::string plain = plain_name(name);
  if (std::ranges::count(header_.cells, plain) > 1) {
    fail_at_header(fmt::format("two columns are named {}", name));
  }
  const auto found = std::ranges::find(header_.cells, plain);
  if (found == header_.cells.end()) return std::nullopt;
  return found - header_.cells.begin();
}

double Table::number(std::size_t row, std::size_t column) const {
  const std::string& cell = text(row, column);
  const std::optional<Numeral> numeral = parse_numeral(cell);
  if (!numeral) {
    fail(row, column,
         cell.empty() ? "the value is missing" : fmt::format("\"{:.40}\" is not a number", cell));
  }
  // The other numbers show which mark is decimal. If none does, it is a point, except between semicolons.
  const bool surely_decimal = numeral->mark == ','
                                  ? has_decimal_comma_ && !has_decimal_point_
                                  : !has_decimal_comma_ && (has_decimal_point_ || delimiter_ != ';');
  if (numeral->may_be_whole && !surely_decimal) {
    fail(row, column,
         fmt::format("\"{0}\" may have a decimal mark or a thousands separator; write {0}0 for a "
                     "fraction, or leave the separator out",
                     cell));
  }
  return numeral->value;
}

void Table::fail(std::size_t row, std::size_t column, std::string_view message) const {
  throw InputError("{}:{}: {}: {}", file_, rows_[row].line, header_.cells[column], message);
}

void Table::fail_at_header(std::string_view message) const {
  throw InputError("{}:{}: {}", file_, header_.line, message);
}

}  // namespace shoal
