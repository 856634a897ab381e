#include "hosts/parameters.hpp"

#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"
#include "hosts/believable.hpp"

namespace shoal::hosts {

std::vector<HostParameter> usual_parameters(const std::string& queue, std::string_view command) {
  return {{queue, "", fmt::format("The {} to submit to", queue), R"(^\S*$)"},
          {"account", "", "The account to charge", R"(^\S*$)"},
          {"walltime", "", "How long a job may run, as H:MM:SS or D-H:MM:SS",
           R"(^((\d{1,4}-)?\d{1,6}:\d\d:\d\d)?$)"},
          {"memory", "", "Memory for a job, such as 500M or 4G", R"(^([1-9]\d{0,8}[MGTmgt][Bb]?)?$)"},
          {"cores", "", "Cores that a job of packed runs asks for, on one node", R"(^([1-9]\d{0,4})?$)"},
          {"options", "", fmt::format("More arguments for {}", command), R"(^([^'"]|'[^']*'|"[^"]*")*$)"}};
}

std::string value_of(const ParameterValues& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? "" : found->second;
}

std::vector<std::string> free_options(const ParameterValues& values) {
  std::vector<std::string> options;
  bool within_option = false;
  char quote = 0;
  for (const char letter : value_of(values, "options")) {
    if (!quote && std::isspace(static_cast<unsigned char>(letter))) {
      within_option = false;
      continue;
    }
    if (!std::exchange(within_option, true)) options.emplace_back();
    if (quote ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote ? '\0' : letter;
    } else {
      options.back() += letter;
    }
  }
  if (quote) throw InputError("the host parameter options has a {} that is not closed", quote);
  return options;
}

std::optional<std::size_t> megabytes_of(const ParameterValues& values) {
  const std::string memory = value_of(values, "memory");
  if (memory.empty()) return std::nullopt;
  char* unit = nullptr;
  const std::size_t count = std::strtoul(memory.c_str(), &unit, 10);
  const std::size_t power = std::string_view("MGT").find(static_cast<char>(std::toupper(*unit)));
  if (count == 0 || power == std::string_view::npos)
    throw InputError("the memory must be like 500M or 4G, not {}", memory);
  return count << (10 * power);
}

std::optional<std::chrono::seconds> duration_in(std::string_view text) {
  const auto number_in = [](std::string_view part) {
    return static_cast<double>(std::atol(std::string(part).c_str()));
  };
  double days = 0;
  if (const std::size_t dash = text.find('-'); dash != text.npos) {
    days = number_in(text);
    text.remove_prefix(dash + 1);
  }
  if (text.find(':') == text.npos) return std::nullopt;
  double seconds = 0;
  for (const std::string_view part : split(text, ':')) seconds = 60 * seconds + number_in(part);
  return believable(days * 86'400 + seconds);
}

std::string clock_text(std::chrono::seconds duration) {
  const auto seconds = duration.count();
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace shoal::hosts
