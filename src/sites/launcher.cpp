#include "sites/launcher.hpp"

namespace shoal::sites {

std::string last_lines(std::string_view output, std::size_t lines) {
  // What is kept of the output may begin within a UTF-8 character.
  while (!output.empty() && (output[0] & 0xC0) == 0x80) output.remove_prefix(1);
  std::string text;
  while (lines > 0 && !output.empty()) {
    const std::size_t start = output.find_last_of("\r\n") + 1;
    if (start < output.size()) {
      text.insert(0, "\n  " + std::string(output.substr(start)));
      --lines;
    }
    output = output.substr(0, start == 0 ? 0 : start - 1);
  }
  return text;
}

Launcher launcher_at(const http::Url& url) {
  return {url.text(), std::nullopt, [url](const Launch::Events& events) {
            events.on_address(url);
            return std::make_unique<Launch>();
          }};
}

}  // namespace shoal::sites
