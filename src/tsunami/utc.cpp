#include "tsunami/utc.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <regex>

namespace shoal::tsunami {

namespace chrono = std::chrono;

std::optional<double> utc_seconds(const std::array<double, 6>& fields) {
  constexpr std::array<double, 6> least{1000, 1, 1, 0, 0, 0}, beyond{10000, 13, 32, 24, 60, 61};
  for (std::size_t k = 0; k < fields.size(); ++k) {
    const bool whole = fields[k] == std::floor(fields[k]);
    if (!(fields[k] >= least[k] && fields[k] < beyond[k] && (whole || k == 5))) return std::nullopt;
  }
  const auto [year, month, day, hour, minute, second] = fields;
  const auto date = chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return std::nullopt;
  const auto days = static_cast<double>(chrono::sys_days(date).time_since_epoch().count());
  return ((days * 24 + hour) * 60 + minute) * 60 + second;
}

std::optional<double> parse_time(const std::string& text) {
  constexpr std::size_t max_length = 64;
  const std::regex form(
      R"((\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d(?:\.\d+)?) ?(?:Z|UTC|([+-])([01]\d):?([0-5]\d))?)",
      std::regex::icase);
  std::smatch parts;
  if (text.size() > max_length || !std::regex_match(text, parts, form)) return std::nullopt;
  const auto number = [&](int k) { return parts[k].matched ? std::stod(parts[k]) : 0; };
  const auto local = utc_seconds({number(1), number(2), number(3), number(4), number(5), number(6)});
  if (!local) return std::nullopt;
  return *local - (parts[7] == "-" ? -60 : 60) * (60 * number(8) + number(9));
}

std::string format_utc(double seconds) {
  const chrono::sys_time<chrono::milliseconds> time(chrono::milliseconds(std::llround(seconds * 1e3)));
  const chrono::sys_days midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(time - midnight);
  const auto milliseconds = clock.subseconds().count();
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}{}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     milliseconds == 0 ? "" : fmt::format(".{:03}", milliseconds));
}

}  // namespace shoal::tsunami
