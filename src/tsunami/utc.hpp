#pragma once

#include <array>
#include <optional>
#include <string>

namespace shoal::tsunami {

/// Seconds since 1970 from the year, month, day, hour, minute and second, if there is such a time.
std::optional<double> utc_seconds(const std::array<double, 6>& fields);

/// From "2011-03-11T05:46:24Z", "2011-03-11 14:46:24.1+09:00" and the like. With no zone it is UTC.
std::optional<double> parse_time(const std::string& text);

/// As in "2011-03-11 05:46:24", with the milliseconds if there are any.
std::string format_utc(double seconds);

}  // namespace shoal::tsunami
