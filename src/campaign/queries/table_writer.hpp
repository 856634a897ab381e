#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <vector>

#include "campaign/cells.hpp"

namespace shoal::campaign {

/// Streams rows as CSV, or as a JSON list of flat objects. Give each row one value for each name, in order.
class TableWriter {
 public:
  enum class Format { csv, json };
  using Sink = std::function<void(std::string_view)>;

  TableWriter(Format format, const std::vector<std::string>& names, const Sink& sink);

  void add_null();
  void add_integer(std::int64_t number);
  void add_real(double number);
  void add_text(std::string_view text);
  /// Null if it is empty. For text that needs no quoting, such as an id.
  void add_word(std::string_view word);
  void add(const Cell& cell);
  void end_row();
  void finish();

  /// Where the next value goes. With `repeat`, values that many rows share are formatted once.
  std::size_t mark() const { return text_.size(); }
  std::string since(std::size_t mark) const { return {text_.data() + mark, text_.size() - mark}; }
  void repeat(std::string_view formatted, std::size_t values);

 private:
  void begin_value();
  void append(std::string_view text) { text_.append(text); }
  /// Returns its digits.
  std::string_view append_number(auto number);

  const Format format_;
  const Sink& sink_;
  std::vector<std::string> prefixes_;  // What goes before each column's value.
  std::size_t column_ = 0;
  bool has_rows_ = false;
  fmt::memory_buffer text_;
};

}  // namespace shoal::campaign
