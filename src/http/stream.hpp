#pragma once

// Private to this folder: it brings in Asio.
#include <string>
#include <string_view>

#include "core/descriptor.hpp"
#include "http/context.hpp"

#include <boost/asio/basic_stream_socket.hpp>
#include <boost/asio/generic/stream_protocol.hpp>

namespace shoal::http {

void set_option(int socket, int level, int name, int value);

/// A TCP connection that always reads, so that it learns at once when the peer leaves.
/// Its pending operations keep it alive.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  virtual ~Stream() = default;

  /// No callback follows.
  void close();

 protected:
  using Socket = asio::basic_stream_socket<asio::generic::stream_protocol, Executor>;

  /// The socket must be non-blocking.
  Stream(Loop& loop, Descriptor socket, int family);

  virtual void on_input() = 0;
  /// The peer closed the connection or it broke. The stream is closed already.
  virtual void on_end(ErrorCode cause) = 0;
  /// What `write` could not send at once has gone.
  virtual void on_drained() {}

  /// Starts or resumes reading, which pauses while much input lies unread.
  void read();
  /// What has arrived. Consume it by removing its prefix.
  std::string_view& unread() { return unread_; }
  /// Sends what the kernel takes now, which nearly always is all, and copies the rest for later.
  /// A broken connection is left for the reading side to report.
  void write(std::string_view head, std::string_view body = {});
  /// Says that `close` follows what is still to be written, so that both can leave in one packet.
  void close_follows() { close_follows_ = true; }
  bool draining() const { return !backlog_.empty(); }
  /// Call it when a message has come in part. A peer that uses Nagle's algorithm holds the rest back
  /// until it has our acknowledgement, which the kernel would delay by 40 ms.
  void acknowledge_now();

  Socket& socket() { return socket_; }

 private:
  std::size_t send_now(std::string_view first, std::string_view second);
  void drain();

  Socket socket_;
  std::string input_;
  std::string_view unread_;
  bool reading_ = false;
  bool input_was_filled_ = false;
  bool close_follows_ = false;
  std::string backlog_;
  std::size_t backlog_sent_ = 0;
};

}  // namespace shoal::http
