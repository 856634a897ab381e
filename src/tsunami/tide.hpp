#pragma once

#include <span>
#include <vector>

namespace shoal::tsunami {

/// The heights less the tide and the mean. The times, in seconds, rise and span half a day to a few days.
///
/// The tide is a slow drift plus a daily and a half-daily wave whose sizes and phases drift too. The
/// fit is robust and weighs each hour alike, so neither a tsunami nor its dense samples pull on it.
std::vector<double> without_tide(std::span<const double> times, std::span<const double> heights);

}  // namespace shoal::tsunami
