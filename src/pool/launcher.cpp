#include "pool/launcher.hpp"

namespace shoal::pool {

Launcher launcher_at(const http::Url& url) {
  return {url.text(), std::nullopt, [url](const Launch::Events& events) {
            events.on_address(url);
            return std::make_unique<Launch>();
          }};
}

}  // namespace shoal::pool
