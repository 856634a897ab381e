#pragma once

#include <cmath>
#include <compare>
#include <deque>
#include <unordered_map>
#include <vector>

#include "campaign/cells.hpp"

namespace shoal::campaign {

using Row = std::uint32_t;
using Rows = std::vector<Row>;
constexpr Row no_row = -1;

/// One value of each row, in memory. Equal texts are kept once.
class Column {
 public:
  Column() = default;
  Column(Column&&) noexcept = default;
  Column& operator=(Column&&) noexcept = default;

  /// Makes room for the row, and takes its value away.
  void clear(Row row);
  void reserve(std::size_t rows);
  void set(Row row, const Cell& cell);
  void set(Row row, double number) { store(row, Kind::real, std::bit_cast<std::uint64_t>(number)); }
  void set(Row row, std::int64_t number) { store(row, Kind::integer, number); }

  std::optional<Cell> cell(Row row) const {
    if (kinds_[row] == Kind::missing) return std::nullopt;
    const std::string_view bytes(reinterpret_cast<const char*>(&words_[row]), sizeof(std::uint64_t));
    return Cell{0, static_cast<Cell::Kind>(kinds_[row]), is_number(row) ? bytes : text(row)};
  }
  Json value(Row row) const;
  bool is_number(Row row) const { return kinds_[row] <= Kind::real; }
  /// NaN for anything else.
  double number(Row row) const {
    if (kinds_[row] == Kind::real) return std::bit_cast<double>(words_[row]);
    return kinds_[row] == Kind::integer ? static_cast<double>(static_cast<std::int64_t>(words_[row])) : NAN;
  }
  /// Rows with the same value have the same code. For text it counts from 0.
  std::uint64_t code(Row row) const { return words_[row]; }
  bool are_same(Row a, Row b) const { return words_[a] == words_[b] && kinds_[a] == kinds_[b]; }
  bool is_text(Row row) const { return kinds_[row] == Kind::text; }
  std::string_view text(Row row) const { return texts_[words_[row]]; }
  std::size_t text_count() const { return texts_.size(); }

  /// Whether it has a place in an order: it is neither missing nor NaN.
  bool has_rank(Row row) const {
    return is_number(row) ? !std::isnan(number(row)) : kinds_[row] != Kind::missing;
  }
  /// Numbers come before text. Both rows must have a rank.
  std::partial_ordering compare(Row a, Row b) const {
    if (kinds_[a] == Kind::real && kinds_[b] == Kind::real) return number(a) <=> number(b);
    return are_same(a, b) ? std::partial_ordering::equivalent : compare_others(a, b);
  }

 private:
  enum class Kind : std::uint8_t { integer, real, text, json, missing };  // As in Cell.

  void store(Row row, Kind kind, std::uint64_t word) {
    kinds_[row] = kind;
    words_[row] = word;
  }
  std::partial_ordering compare_others(Row a, Row b) const;

  std::vector<Kind> kinds_;
  std::vector<std::uint64_t> words_;  // A number's bits, or a text's place.
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, std::uint64_t> places_;
  std::uint64_t last_place_ = 0;
};

/// Rows in classes, by their values in some columns.
struct Partition {
  Partition(const Rows& rows, const std::vector<const Column*>& columns);

  Rows firsts;                        ///< The first row of each class.
  std::vector<std::uint32_t> hashes;  ///< Of each class's values.
  Rows classes;                       ///< Of each of the rows.
};

}  // namespace shoal::campaign
