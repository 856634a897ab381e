#pragma once

#include <memory>

#include "hosts/shell.hpp"

namespace shoal::hosts {

/// A machine that runs bash scripts. Calls block, and may come from several threads at once.
class Host {
 public:
  /// Longer than a scheduler's commands take to give up by themselves.
  static constexpr std::chrono::seconds usual_patience{120};
  static constexpr std::chrono::seconds login_patience{60};

  virtual ~Host() = default;

  /// Throws Unreachable. A connection that has broken is made again, at growing intervals.
  Outcome run(std::string_view script, std::chrono::seconds patience) { return stream(script, {}, patience); }
  /// The same, with bytes in and out. `patience` begins anew with each piece. If the connection breaks, the
  /// script sees its input end early.
  virtual Outcome stream(std::string_view script, const Streams& streams, std::chrono::seconds patience) = 0;
  /// The output of a script that should succeed. Throws Error, with its complaint, if it does not.
  std::string output_of(std::string_view script);

  /// As those of Shell. After `close`, every `run` throws, also one that is waiting.
  virtual void leave_will(std::string script) = 0;
  virtual std::optional<Outcome> close(std::chrono::seconds patience) = 0;

  /// A Unix socket, private to this user, that leads to a port as the host sees it. Empty if the host is this
  /// machine. Asking again is cheap, and mends the tunnel after a new connection.
  /// Throws InputError once the host has forbidden one.
  virtual std::filesystem::path tunnel(const std::string& /*address*/, std::uint16_t /*port*/) { return {}; }
  virtual void close_tunnel(const std::string& /*address*/, std::uint16_t /*port*/) {}
};

/// Whether ssh may ask for a password or a second factor. With `never`, for a daemon, logging in has a time
/// limit, and this machine too is entered through a login shell.
enum class Prompts { at_terminal, never };

/// This machine if the name is empty, else whatever the user's ssh makes of the name. Nothing is contacted
/// before the first call. Throws InputError for a name that ssh would take for something else.
std::unique_ptr<Host> make_host(const std::string& name, Prompts prompts = Prompts::at_terminal);

}  // namespace shoal::hosts
