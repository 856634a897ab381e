#include "pool/launcher.hpp"

#include <set>

#include "core/error.hpp"
#include "pool/local_launch.hpp"

namespace shoal::pool {

std::vector<Launcher> launchers_for(http::Loop& loop, const PoolOptions& options) {
  const std::size_t local = options.command.empty() ? 0 : options.servers;
  if (const std::size_t total = local + options.urls.size(); total == 0 || total > max_servers) {
    throw InputError("a pool needs from 1 to {} servers, not {}", max_servers, total);
  }
  std::vector<Launcher> launchers;
  launchers.reserve(local + options.urls.size());
  const auto site = std::make_shared<LocalSite>(loop, options);
  for (std::size_t i = 0; i < local; ++i) {
    launchers.push_back({fmt::format("server {}", i), options.start_timeout,
                         [site](Launch::Events events) { return launch_locally(site, std::move(events)); }});
  }
  std::set<std::string> seen;
  for (const std::string& text : options.urls) {
    const http::Url url = http::Url::resolve(text);
    if (!seen.insert(url.text()).second) throw InputError("{} is given twice", url.text());
    launchers.push_back({url.text(), std::nullopt, [url](const Launch::Events& events) {
                           events.on_address(url);
                           return std::make_unique<Launch>();
                         }});
  }
  return launchers;
}

}  // namespace shoal::pool
