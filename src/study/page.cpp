#include "study/page.hpp"

#include "core/embedded_file.hpp"

namespace shoal::embedded {
std::span<const EmbeddedFile> web();
}

namespace shoal::study {

std::string page_html(const Json& data) {
  constexpr std::string_view marker = "@REPORT_DATA@";
  const std::string_view page = embedded::web().front().content;
  const std::size_t place = page.find(marker);
  std::string html(page.substr(0, place));
  // Without a <, no name or message can close the script element.
  for (const char letter : data.dump()) {
    if (letter == '<') {
      html += "\\u003c";
    } else {
      html += letter;
    }
  }
  return html.append(page.substr(place + marker.size()));
}

}  // namespace shoal::study
