#include "http/message.hpp"

#include <strings.h>

#include "core/json.hpp"

namespace shoal::http {

void Headers::add(std::string_view name, std::string_view value) {
  lines_.append(name).append(": ").append(value).append("\r\n");
}

std::optional<std::string_view> Headers::find(std::string_view name) const {
  for (std::string_view rest = lines_; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\r'));
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size bounds both.
    if (line.find(':') == name.size() && strncasecmp(line.data(), name.data(), name.size()) == 0) {
      return line.substr(name.size() + 2);
    }
    rest.remove_prefix(line.size() + 2);
  }
  return std::nullopt;
}

Response error_response(int status, const std::string& type, const std::string& message) {
  const Json error = Json::Object{{"type", type}, {"message", message}};
  return {.status = status, .body = Json(Json::Object{{"error", error}}).dump()};
}

void recycle(std::string& buffer) {
  constexpr std::size_t most_kept = std::size_t{4} << 10;
  buffer.clear();
  if (buffer.capacity() > most_kept) buffer.shrink_to_fit();
}

}  // namespace shoal::http
