#include "campaign/queries/column.hpp"

#include <algorithm>
#include <utility>

namespace shoal::campaign {
namespace {

std::uint32_t hash_of(Row row, const std::vector<const Column*>& columns) {
  std::uint64_t hash = 1;
  for (const Column* column : columns) {
    hash = hash * 0x9e3779b97f4a7c15 + column->code(row);
    for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  }
  return hash >> 32;
}

}  // namespace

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

Partition::Partition(const Rows& rows, const std::vector<const Column*>& columns) : classes(rows.size()) {
  // Open addressing, since a node for each of a million classes is ten times slower.
  struct Slot {
    std::uint32_t hash = 0;
    Row number = no_row;
  };
  constexpr std::size_t fetched_ahead = 16;
  std::vector<Slot> slots(16);
  const auto slot_for = [&](std::uint32_t hash, const auto& is_it) -> Slot& {
    for (std::size_t place = hash;; ++place) {
      Slot& slot = slots[place & (slots.size() - 1)];
      if (slot.number == no_row || (slot.hash == hash && is_it(slot.number))) return slot;
    }
  };
  std::ranges::transform(rows, classes.begin(), [&](Row row) { return hash_of(row, columns); });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + fetched_ahead < rows.size())
      __builtin_prefetch(&slots[classes[i + fetched_ahead] & (slots.size() - 1)]);
    Slot& slot = slot_for(classes[i], [&](Row number) {
      return std::ranges::all_of(
          columns, [&](const Column* column) { return column->are_same(rows[i], firsts[number]); });
    });
    if (slot.number == no_row) {
      slot = {classes[i], static_cast<Row>(firsts.size())};
      firsts.push_back(rows[i]);
      hashes.push_back(slot.hash);
    }
    classes[i] = slot.number;
    if (3 * firsts.size() <= 2 * slots.size()) continue;
    for (const Slot& old : std::exchange(slots, std::vector<Slot>(2 * slots.size()))) {
      if (old.number != no_row) slot_for(old.hash, [](Row) { return false; }) = old;
    }
  }
}

}  // namespace shoal::campaign
