#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "http/loop.hpp"
#include "http/url.hpp"
#include "pool/pool.hpp"

namespace shoal::pool {

/// One life of one server. The defaults suit a server that somebody else runs.
class Launch {
 public:
  struct Events {
    std::function<void(http::Url)> on_address;       ///< Where it will listen. May come at once.
    std::function<void(const std::string&)> on_end;  ///< As in "exited with status 1". Comes from the loop.
  };

  /// Ends the server and waits for that.
  virtual ~Launch() = default;

  /// Begins to end the server. No event follows.
  virtual void stop() {}
  /// Whether it has ended after `stop`, so that the destructor will not hold up the loop.
  virtual bool gone() const { return true; }
  /// The last lines that it printed, indented and each after a line break.
  virtual std::string last_output(std::size_t /*lines*/) { return {}; }
};

/// The way to get one server, again and again. A new place to run servers is a new kind of launcher.
struct Launcher {
  std::string name;  ///< For messages: "server 2", or a URL.
  /// How long it may take from its address to its first answer. None if it should be running already.
  std::optional<std::chrono::seconds> start_timeout;
  /// Throws Error if it cannot even try.
  std::function<std::unique_ptr<Launch>(Launch::Events)> launch;
};

/// One for each local server, then one for each URL. Throws InputError.
std::vector<Launcher> launchers_for(http::Loop& loop, const PoolOptions& options);

}  // namespace shoal::pool
