#include "campaign/cells.hpp"

#include "core/error.hpp"

namespace shoal::campaign {
namespace {

void append_varint(std::string& row, std::size_t number) {
  for (; number >= 128; number >>= 7) row += static_cast<char>(number | 128);
  row += static_cast<char>(number);
}

std::string_view bytes_of(const auto& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

}  // namespace

Json Cell::value() const {
  if (kind == Kind::integer) return integer();
  if (kind == Kind::real) return number();
  return kind == Kind::text ? Json(std::string(bytes)) : Json::parse(bytes);
}

void append_cell(std::string& row, const Cell& cell) {
  append_varint(row, 4 * cell.column + static_cast<std::size_t>(cell.kind));
  if (!cell.is_number()) append_varint(row, cell.bytes.size());
  row += cell.bytes;
}

void append_cell(std::string& row, std::size_t column, const Json& value) {
  if (value.is_integer()) {
    append_cell(row, {column, Cell::Kind::integer, bytes_of(value.integer())});
  } else if (value.is_number()) {
    append_cell(row, {column, Cell::Kind::real, bytes_of(value.number())});
  } else if (value.is_string()) {
    append_cell(row, {column, Cell::Kind::text, value.string()});
  } else {
    append_cell(row, {column, Cell::Kind::json, value.dump(Json::NonFinite::as_words)});
  }
}

void CellReader::report_damage() {
  throw Error("a row of the workspace's database is damaged; restore a backup");
}

}  // namespace shoal::campaign
