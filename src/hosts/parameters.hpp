#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::hosts {

/// Something that a job tells the scheduler, such as its partition or wall time.
struct HostParameter {
  std::string key;
  std::string default_value;
  std::string description;
  std::string format;                ///< A regular expression that a value must match, if not empty.
  std::vector<std::string> options;  ///< The only values allowed, if not empty.
};

/// By key. One that is empty or absent leaves the choice to the site.
using ParameterValues = std::map<std::string, std::string>;

/// Those that every native scheduler takes. `queue` is its word for one, and `command` submits to it.
std::vector<HostParameter> usual_parameters(const std::string& queue, std::string_view command);

/// Empty if it is absent.
std::string value_of(const ParameterValues& values, const std::string& key);

/// The arguments in "options". They part at blanks, except within quotes; nothing else is interpreted.
/// Throws InputError if a quote stays open.
std::vector<std::string> free_options(const ParameterValues& values);

/// The value of "memory", such as 512M or 4G, in units of 2^20 bytes.
std::optional<std::size_t> megabytes_of(const ParameterValues& values);

/// [[days-]hours:]minutes:seconds. Nothing for a word such as UNLIMITED.
std::optional<std::chrono::seconds> duration_in(std::string_view text);
/// Hours:minutes:seconds, which every scheduler reads alike.
std::string clock_text(std::chrono::seconds duration);

}  // namespace shoal::hosts
