#include "campaign/queries/table_writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "core/csv.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t piece_bytes = 256 << 10;

}  // namespace

TableWriter::TableWriter(Format format, const std::vector<std::string>& names, const Sink& sink)
    : format_(format), sink_(sink) {
  for (const std::string& name : names) {
    const bool is_first = prefixes_.empty();
    prefixes_.push_back(format == Format::csv ? (is_first ? "" : ",")
                                              : (is_first ? "\n{" : ",") + Json(name).dump() + ':');
    if (format == Format::csv) append(prefixes_.back() + csv_cell(name));
  }
  text_.push_back(format == Format::csv ? '\n' : '[');
}

void TableWriter::begin_value() {
  if (column_ == 0 && has_rows_ && format_ == Format::json) text_.push_back(',');
  const std::string& prefix = prefixes_[column_++];
  prefix.size() == 1 ? text_.push_back(',') : append(prefix);
}

std::string_view TableWriter::append_number(auto number) {
  constexpr std::size_t most_digits = 32;
  text_.reserve(text_.size() + most_digits);
  const std::string_view digits(text_.end(), fmt::format_to(text_.end(), FMT_COMPILE("{}"), number));
  text_.resize(text_.size() + digits.size());
  return digits;
}

void TableWriter::add_null() {
  begin_value();
  if (format_ == Format::json) append("null");
}

void TableWriter::add_integer(std::int64_t number) {
  begin_value();
  append_number(number);
}

void TableWriter::add_real(double number) {
  begin_value();
  if (!std::isfinite(number)) {
    append(Json(number).dump(Json::NonFinite::as_words));
    return;
  }
  const std::string_view digits = append_number(number);
  if (std::ranges::none_of(digits, [](char letter) { return letter == '.' || letter == 'e'; })) append(".0");
}

void TableWriter::add_text(std::string_view text) {
  begin_value();
  append(format_ == Format::csv ? csv_cell(text) : Json(std::string(text)).dump());
}

void TableWriter::add_word(std::string_view word) {
  if (word.empty()) {
    add_null();
    return;
  }
  begin_value();
  if (format_ == Format::json) text_.push_back('"');
  append(word);
  if (format_ == Format::json) text_.push_back('"');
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
    append(cell.bytes);
  }
}

void TableWriter::repeat(std::string_view formatted, std::size_t values) {
  append(formatted);
  column_ += values;
}

void TableWriter::end_row() {
  text_.push_back(format_ == Format::csv ? '\n' : '}');
  column_ = 0;
  has_rows_ = true;
  if (text_.size() < piece_bytes) return;
  sink_({text_.data(), text_.size()});
  text_.clear();
}

void TableWriter::finish() {
  if (format_ == Format::json) append("\n]\n");
  sink_({text_.data(), text_.size()});
}

}  // namespace shoal::campaign
