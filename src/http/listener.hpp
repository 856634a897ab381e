#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "http/access.hpp"
#include "http/loop.hpp"
#include "http/message.hpp"

namespace shoal::http {

/// A request that waits for its reply.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// Valid until the reply, even if the client leaves.
  virtual Request& request() = 0;
  virtual Admission admission() const = 0;
  /// Who sent it, the same for all of a client's connections: "pid 4711" for a process of this user on this
  /// machine, else its address. The first call on a connection may cost a few system calls.
  virtual const std::string& peer() = 0;
  /// Call it once, now or later. The body is JSON unless the headers say otherwise. It is dropped if the
  /// client has left.
  virtual void reply(int status, std::string_view body, const Headers& headers) = 0;
  void reply(const Response& response) { reply(response.status, response.body, response.headers); }
  /// The same, but it takes the body, which spares a large one a copy.
  virtual void reply(Response&& response) = 0;
  /// In place of `reply`: starts one whose body comes in pieces, which must add up to a Content-Length among
  /// the headers. Returns false, having refused the request, if the client's HTTP could not tell a broken
  /// body from a whole one. That does not concern a stream of events, which has no end.
  virtual bool start_stream(int status, const Headers& headers) = 0;
  /// Sends a piece; an empty one ends the body. `taken` comes from the loop when the next may follow, or with
  /// false if the client has left.
  virtual void stream(std::string_view piece, std::function<void(bool)> taken) = 0;
  /// Drops the connection, so that the client knows the body to be incomplete.
  virtual void break_stream() = 0;
  /// Calls back if the client leaves before the reply, or during a stream if it is called after its start.
  virtual void on_departure(std::function<void()> callback) = 0;
};

/// What a listener can hold. When it is full, clients that idle or stall are dropped to make room.
struct Capacity {
  static constexpr std::int64_t slowest_bytes_per_second = 256 << 10;  ///< Any slower counts as stalling.

  static Capacity of_this_machine();

  std::size_t connections = 0;
  std::size_t bytes = 0;  ///< Of requests that are half read or unanswered, and of replies not yet taken.
  std::chrono::steady_clock::duration patience = std::chrono::seconds(2);
};

/// An HTTP/1.1 server that admits whom its Access names. Handlers never see the token.
class Listener {
 public:
  using Handler = std::function<void(const std::shared_ptr<Exchange>&)>;

  /// Port 0 picks a free one. Throws Error if it cannot listen.
  Listener(Loop& loop, std::uint16_t port, Handler handler, const Access& access = {},
           const Capacity& capacity = Capacity::of_this_machine());
  ~Listener();

  std::uint16_t port() const;
  /// For the one line that announces the server: it holds the token, if that was made up.
  std::string url() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// A loopback port that nothing holds at this moment.
std::uint16_t free_port();

}  // namespace shoal::http
