#pragma once

// Private to this folder.
#include <memory>
#include <string>
#include <string_view>

#include "core/descriptor.hpp"
#include "http/address.hpp"
#include "http/context.hpp"

namespace shoal::http {

void set_option(int socket, int level, int name, int value);

/// A non-blocking TCP socket for talking to or listening on this address. It is empty on failure, with errno.
Descriptor new_socket(const Address& address);

/// A TCP connection that is always watched, so that it learns at once when the peer leaves.
/// It must be owned by a shared_ptr.
class Stream : public std::enable_shared_from_this<Stream>, Watcher {
 public:
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() { close(); }

  /// False, with errno, if the loop cannot watch it.
  bool open();
  /// No callback follows.
  void close();

 protected:
  /// The socket must be non-blocking. It may still be connecting.
  Stream(Loop& loop, Descriptor socket) : context_(loop.context()), socket_(std::move(socket)) {}

  /// Consume input by removing its prefix. The rest is offered again with whatever comes next.
  virtual void on_input(std::string_view& input) = 0;
  /// The peer closed the connection, or it broke with this errno. The stream is closed already.
  virtual void on_end(int error) = 0;
  /// More of what `write` could not send at once has gone.
  virtual void on_sent(std::size_t /*bytes*/) {}

  /// Reads without waiting to be told that there is input.
  void receive();
  /// Offers the input that was left over, if any. Reading pauses while much of it lies there.
  void offer_again();
  std::size_t leftover_bytes() const { return leftover_.size(); }
  /// Sends what the kernel takes now, which nearly always is all, and the rest later. It uses `head` up.
  /// The body must stay valid while `draining`, unless `keep_body` is called. A broken connection is
  /// reported through on_end, from the loop.
  void write(std::string& head, std::string_view body = {});
  void keep_body();
  /// Says that `close` follows what is still to be written, so that both can leave in one packet.
  void close_follows() { close_follows_ = true; }
  bool draining() const { return !backlog_.empty() || !lent_.empty(); }
  std::size_t backlog_bytes() const { return backlog_.size(); }
  /// Whether the connection was ever made.
  bool has_sent() const { return has_sent_; }
  /// Call it when a message has come in part. A peer that uses Nagle's algorithm holds the rest back
  /// until it has our acknowledgement, which the kernel would delay by 40 ms.
  void acknowledge_now();

  bool is_open() const { return static_cast<bool>(socket_); }
  int socket() const { return socket_.get(); }

 private:
  void on_ready(std::uint32_t events) override;
  void offer(std::string_view fresh);
  std::size_t send_now(std::string_view first, std::string_view second);
  void drain();
  void update_interest();

  Loop::Context& context_;
  Descriptor socket_;
  std::uint32_t interest_ = 0;
  int send_error_ = 0;
  bool has_sent_ = false;
  bool close_follows_ = false;
  std::string leftover_;
  std::string backlog_;  // Goes before `lent_`.
  std::size_t backlog_sent_ = 0;
  std::string_view lent_;
};

}  // namespace shoal::http
