#pragma once

#include <functional>
#include <memory>

#include "http/loop.hpp"
#include "http/message.hpp"
#include "http/url.hpp"

namespace shoal::http {

enum class Fault {
  none,
  unreachable,  ///< No connection could be made, so the server has not seen the request.
  dropped,      ///< The connection ended after the request may have arrived.
  unreadable,   ///< The reply is no HTTP, or is over a limit.
};

struct Answer {
  Fault fault = Fault::none;
  std::string cause;  ///< The fault in words.
  Response response;
};

/// Sends one request at a time to one server, and keeps the connection if the server does.
/// A kept connection may have gone stale, so a request that it drops is sent once more on a new one.
class Client {
 public:
  /// The answer is valid during the call. The callback may send again, or destroy the client.
  using Callback = std::function<void(Answer&)>;
  using Sink = std::function<void(std::string_view)>;

  Client(Loop& loop, Url url) : loop_(loop), url_(std::move(url)), failure_(loop) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(); }

  /// The body is labelled as JSON, and must stay valid until the callback, which comes from the loop.
  void send(std::string_view method, std::string_view path, std::string_view body, Callback done,
            const Headers& headers = {});
  /// The same, but the body of a reply with status 200 goes to `sink` as it comes, and has no limit. It was
  /// whole only if the answer has no fault. The sink must leave the client alone.
  void fetch(std::string_view method, std::string_view path, std::string_view body, Sink sink, Callback done,
             const Headers& headers = {});
  /// Drops the connection, and the request in progress with its callback.
  void close();

 private:
  class Connection;

  void connect(std::size_t address);
  void on_connect_failed(std::size_t address, const std::string& cause);
  void finish(Answer& answer);

  Loop& loop_;
  Url url_;
  Timer failure_;
  std::shared_ptr<Connection> connection_;
  std::string head_;
  std::string_view body_;
  Callback done_;
  Sink sink_;
  bool may_have_arrived_ = false;
};

}  // namespace shoal::http
