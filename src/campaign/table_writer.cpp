#include "campaign/table_writer.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "core/csv.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t piece_bytes = 256 << 10;

void append_number(std::string& text, auto number) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data());
}

}  // namespace

TableWriter::TableWriter(Format format, const std::vector<std::string>& names, const Sink& sink)
    : format_(format), sink_(sink) {
  for (const std::string& name : names) {
    const bool is_first = prefixes_.empty();
    prefixes_.push_back(format == Format::csv ? (is_first ? "" : ",")
                                              : (is_first ? "\n{" : ",") + Json(name).dump() + ':');
    if (format == Format::csv) text_ += prefixes_.back() + csv_cell(name);
  }
  text_ += format == Format::csv ? '\n' : '[';
}

void TableWriter::begin_value() {
  if (column_ == 0 && has_rows_ && format_ == Format::json) text_ += ',';
  text_ += prefixes_[column_++];
}

void TableWriter::add_null() {
  begin_value();
  if (format_ == Format::json) text_ += "null";
}

void TableWriter::add_integer(std::int64_t number) {
  begin_value();
  append_number(text_, number);
}

void TableWriter::add_real(double number) {
  begin_value();
  if (!std::isfinite(number)) {
    text_ += Json(number).dump(Json::NonFinite::as_words);
    return;
  }
  const std::size_t start = text_.size();
  append_number(text_, number);
  if (number == std::trunc(number) && text_.find('e', start) == std::string::npos) text_ += ".0";
}

void TableWriter::add_text(std::string_view text) {
  begin_value();
  text_ += format_ == Format::csv ? csv_cell(text) : Json(std::string(text)).dump();
}

void TableWriter::add_word(std::string_view word) {
  if (word.empty()) {
    add_null();
    return;
  }
  begin_value();
  if (format_ == Format::json) text_ += '"';
  text_ += word;
  if (format_ == Format::json) text_ += '"';
}

void TableWriter::add(const Cell& cell) {
  if (cell.kind == Cell::Kind::integer) {
    add_integer(cell.integer());
  } else if (cell.kind == Cell::Kind::real) {
    add_real(cell.number());
  } else if (cell.kind == Cell::Kind::json && cell.bytes == "null") {
    add_null();
  } else if (cell.kind == Cell::Kind::text || format_ == Format::csv) {
    add_text(cell.bytes);
  } else {
    begin_value();
    text_ += cell.bytes;
  }
}

void TableWriter::repeat(std::string_view formatted, std::size_t values) {
  text_ += formatted;
  column_ += values;
}

void TableWriter::end_row() {
  text_ += format_ == Format::csv ? '\n' : '}';
  column_ = 0;
  has_rows_ = true;
  if (text_.size() < piece_bytes) return;
  sink_(text_);
  text_.clear();
}

void TableWriter::finish() {
  if (format_ == Format::json) text_ += "\n]\n";
  sink_(text_);
}

}  // namespace shoal::campaign
