#include "campaign/column.hpp"

#include <algorithm>

namespace shoal::campaign {

void Column::clear(Row row) {
  if (row < kinds_.size()) return store(row, Kind::missing, 0);
  while (kinds_.size() <= row) {
    kinds_.push_back(Kind::missing);
    words_.push_back(0);
  }
}

void Column::reserve(std::size_t rows) {
  kinds_.reserve(rows);
  words_.reserve(rows);
}

void Column::set(Row row, const Cell& cell) {
  const auto kind = static_cast<Kind>(cell.kind);
  if (cell.is_number()) return store(row, kind, cell.integer());
  if (texts_.empty() || texts_[last_place_] != cell.bytes) {
    const auto known = places_.find(cell.bytes);
    last_place_ = known == places_.end() ? texts_.size() : known->second;
    if (known == places_.end()) places_.emplace(texts_.emplace_back(cell.bytes), last_place_);
  }
  store(row, kind, last_place_);
}

Json Column::value(Row row) const {
  const std::optional<Cell> held = cell(row);
  return held ? held->value() : Json();
}

std::partial_ordering Column::compare_others(Row a, Row b) const {
  if (is_number(a) != is_number(b)) return is_number(b) <=> is_number(a);
  if (!is_number(a)) return texts_[words_[a]] <=> texts_[words_[b]];
  if (kinds_[a] == kinds_[b])
    return static_cast<std::int64_t>(words_[a]) <=> static_cast<std::int64_t>(words_[b]);
  const auto exact = [&](Row row) -> long double {
    if (kinds_[row] == Kind::real) return number(row);
    return static_cast<std::int64_t>(words_[row]);
  };
  return exact(a) <=> exact(b);
}

std::uint64_t hash_of(Row row, const std::vector<const Column*>& columns) {
  std::uint64_t hash = 1;
  for (const Column* column : columns) {
    hash = hash * 0x9e3779b97f4a7c15 + column->code(row);
    for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  }
  return hash ^ hash >> 32;
}

Partition::Partition(const Rows& rows, const std::vector<const Column*>& columns) {
  Rows slots(16, no_row);  // Classes by open addressing: a node for each of a million is ten times slower.
  const auto slot_for = [&](Row row) -> Row& {
    for (std::uint64_t place = hash_of(row, columns);; ++place) {
      Row& slot = slots[place & (slots.size() - 1)];
      const auto agrees = [&](const Column* column) { return column->are_same(row, firsts[slot]); };
      if (slot == no_row || std::ranges::all_of(columns, agrees)) return slot;
    }
  };
  classes.reserve(rows.size());
  for (const Row row : rows) {
    Row& slot = slot_for(row);
    if (slot == no_row) {
      slot = firsts.size();
      firsts.push_back(row);
    }
    classes.push_back(slot);
    if (2 * firsts.size() <= slots.size()) continue;
    slots.assign(8 * slots.size(), no_row);
    for (Row known = 0; known < firsts.size(); ++known) slot_for(firsts[known]) = known;
  }
}

}  // namespace shoal::campaign
