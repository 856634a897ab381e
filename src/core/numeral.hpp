#pragma once

#include <optional>
#include <string_view>

namespace shoal {

/// A number as a person, a spreadsheet, C or Fortran wrote it.
struct Numeral {
  double value = 0;           ///< May be infinite or NaN.
  char mark = 0;              ///< The decimal point or comma, if it has one.
  char separator = 0;         ///< Between thousands: a point, a comma, or a space for any other sign.
  bool may_be_whole = false;  ///< As in 1,234 or 1.234, the mark could separate thousands instead.
};

std::optional<Numeral> parse_numeral(std::string_view text);

/// Whether a cell is empty, or says in a usual way that it has no finite value: NA, NaN, inf and the like.
bool is_missing(std::string_view cell);

}  // namespace shoal
