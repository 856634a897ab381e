#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/json.hpp"

// How parameters and results are stored, so that a million rows can be filtered without parsing a number.
// A row is a run of cells. Each begins with a varint, 4 * column + kind. A number follows as 8 bytes, least
// significant first; anything else as a varint length and that many bytes.
namespace shoal::campaign {

static_assert(std::endian::native == std::endian::little);

/// A view into a stored row.
struct Cell {
  enum class Kind { integer, real, text, json };

  std::size_t column = 0;
  Kind kind = Kind::json;
  std::string_view bytes;

  bool is_number() const { return kind <= Kind::real; }
  std::int64_t integer() const { return read<std::int64_t>(); }
  double number() const { return kind == Kind::real ? read<double>() : static_cast<double>(integer()); }
  Json value() const;

 private:
  template <class Number>
  Number read() const {
    Number number{};
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  }
};

void append_cell(std::string& row, const Cell& cell);
void append_cell(std::string& row, std::size_t column, const Json& value);

class CellReader {
 public:
  explicit CellReader(std::string_view row) : rest_(row) {}

  bool next(Cell& cell) {
    if (rest_.empty()) return false;
    const std::size_t head = varint();
    cell.column = head / 4;
    cell.kind = static_cast<Cell::Kind>(head % 4);
    const std::size_t size = cell.is_number() ? 8 : varint();
    if (size > rest_.size()) report_damage();
    cell.bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return true;
  }

 private:
  [[noreturn]] static void report_damage();

  std::size_t varint() {
    std::size_t number = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      number |= std::size_t{byte & 127U} << shift;
      if (byte < 128) return number;
    }
    report_damage();
  }

  std::string_view rest_;
};

inline std::optional<Cell> find_cell(std::string_view row, std::size_t column) {
  Cell cell;
  for (CellReader reader(row); reader.next(cell);) {
    if (cell.column == column) return cell;
  }
  return std::nullopt;
}

}  // namespace shoal::campaign
