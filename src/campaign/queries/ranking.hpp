#pragma once

#include <algorithm>

#include "campaign/queries/column.hpp"

namespace shoal::campaign {

/// The rows from place `offset` on, at most `limit` of them, as if all were sorted. The time is linear.
template <class Precedes>
Rows ranked(Rows rows, std::size_t offset, std::size_t limit, const Precedes& precedes) {
  if (offset >= rows.size()) return {};
  const auto begin = rows.begin();
  const auto first = begin + static_cast<std::ptrdiff_t>(offset);
  const auto last = begin + static_cast<std::ptrdiff_t>(std::min(offset + limit, rows.size()));
  // Candidates gather at the front. Whenever they are thinned out, the last of them bars most later rows.
  const std::ptrdiff_t room = 4 * (last - begin) + 1000;
  auto end = begin;
  Row bar = no_row;
  for (const Row row : rows) {
    if (bar != no_row && precedes(bar, row)) continue;
    *end++ = row;
    if (end - begin < room) continue;
    std::nth_element(begin, last - 1, end, precedes);
    bar = *(last - 1);
    end = last;
  }
  std::nth_element(begin, first, end, precedes);
  std::partial_sort(first, last, end, precedes);
  return {first, last};
}

/// An order of rows by the column's values in `place_of` each. Those without a rank come last.
auto by_column(const Column& column, bool descends, auto place_of, auto breaks_tie) {
  return [&column, descends, place_of, breaks_tie](Row a, Row b) {
    const Row one = place_of(a), other = place_of(b);
    if (column.has_rank(one) != column.has_rank(other)) return column.has_rank(one);
    if (!column.has_rank(one)) return breaks_tie(a, b);
    const std::partial_ordering order = column.compare(one, other);
    return std::is_eq(order) ? breaks_tie(a, b) : std::is_lt(order) != descends;
  };
}

}  // namespace shoal::campaign
