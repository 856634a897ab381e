#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/evaluator.hpp"
#include "http/loop.hpp"
#include "sites/sockets.hpp"

namespace shoal::sites {

/// One life of one server. The defaults suit a server that somebody else runs.
class Launch {
 public:
  /// Only `on_address` may come at once; the others come from the loop. A handler may stop or destroy the
  /// launch and its launcher. Until `on_address` the server waits in a queue, neither up nor failed.
  struct Events {
    /// Where it will listen. Over SSH, only the addresses lead through the tunnel.
    std::function<void(http::Url)> on_address;
    std::function<void(const std::string&)> on_end;  ///< As in "exited with status 1".
    /// In place of `on_end` if nothing was started, as in "was refused by Slurm: <its words>".
    std::function<void(const std::string&)> on_refusal = [](const std::string&) {};
    /// When the allocation reaches its time limit, as soon as that is known and again if it changes.
    /// A new launch would share that end, so replace the launcher in good time.
    std::function<void(TimePoint end)> on_expiring = [](TimePoint) {};
    /// Every few seconds: the CPU time of this life so far, and its memory now.
    std::function<void(double cpu_seconds, std::size_t resident_bytes)> on_usage = [](double, std::size_t) {};
  };

  /// Ends the server and waits for that.
  virtual ~Launch() = default;

  /// Begins to end the server. No event follows.
  virtual void stop() {}
  /// Whether it has ended after `stop`, so that the destructor will not hold up the loop.
  virtual bool gone() const { return true; }
  /// The last lines that it printed, indented and each after a line break.
  virtual std::string last_output(std::size_t /*lines*/) { return {}; }
  /// Where it was last seen to listen, which may be some seconds ago.
  virtual Sockets sockets() const { return {}; }
  /// Its job, as in "Slurm job 12_3 on node7" or "Slurm job 12_3, pending (Priority)". May be empty.
  virtual std::string place() const { return {}; }
};

/// The way to get one server, again and again. It owns at most one allocation, and releases that when it
/// and its launches are destroyed. A new launch restarts the server inside the allocation, or asks for
/// another if that has gone.
struct Launcher {
  std::string name;  ///< For messages: "server 2", or a URL.
  /// How long it may take from its address to its first answer. None if it should be running already.
  std::optional<std::chrono::seconds> start_timeout;
  /// Throws Error if it cannot even try. The last launch must have been stopped.
  std::function<std::unique_ptr<Launch>(Launch::Events)> launch;
};

/// The last lines of some output, as `Launch::last_output` gives them.
std::string last_lines(std::string_view output, std::size_t lines);

/// For a server that somebody else runs.
Launcher launcher_at(const http::Url& url);

}  // namespace shoal::sites
