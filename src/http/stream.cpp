#include "http/stream.hpp"

#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "http/message.hpp"

namespace shoal::http {
namespace {

// Ten thousand idle connections must be cheap, and a large body must take few reads.
constexpr std::size_t least_input_bytes = std::size_t{2} << 10;
constexpr std::size_t most_input_bytes = std::size_t{128} << 10;
static_assert(most_input_bytes > max_header_bytes);

}  // namespace

void set_option(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

Stream::Stream(Loop& loop, Descriptor socket, int family)
    : socket_(loop.context().io, asio::generic::stream_protocol(family, IPPROTO_TCP), socket.get()),
      input_(least_input_bytes, '\0') {
  socket.release();
}

void Stream::close() {
  ErrorCode ignored;
  socket_.close(ignored);  // NOLINT(bugprone-unused-return-value)
}

void Stream::read() {
  if (reading_ || !socket_.is_open() || unread_.size() >= max_header_bytes) return;
  const std::size_t kept = unread_.size();
  if (kept > 0) std::memmove(input_.data(), unread_.data(), kept);
  if (input_was_filled_) input_.resize(std::min(4 * input_.size(), most_input_bytes));
  unread_ = {input_.data(), kept};
  reading_ = true;
  socket_.async_read_some(asio::buffer(input_) + kept,
                          [this, self = shared_from_this(), kept](ErrorCode error, std::size_t size) {
                            reading_ = false;
                            if (!socket_.is_open()) return;
                            if (error) {
                              close();
                              return on_end(error);
                            }
                            input_was_filled_ = kept + size == input_.size();
                            unread_ = {unread_.data(), unread_.size() + size};
                            on_input();
                            read();
                          });
}

std::size_t Stream::send_now(std::string_view first, std::string_view second) {
  std::array<iovec, 2> parts{
      {{const_cast<char*>(first.data()), first.size()}, {const_cast<char*>(second.data()), second.size()}}};
  msghdr message{};
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.size();
  const ssize_t sent =
      sendmsg(socket_.native_handle(), &message, MSG_NOSIGNAL | (close_follows_ ? MSG_MORE : 0));
  if (sent >= 0) return sent;
  return errno == EAGAIN ? 0 : first.size() + second.size();
}

void Stream::write(std::string_view head, std::string_view body) {
  const bool was_draining = draining();
  const std::size_t sent = was_draining ? 0 : send_now(head, body);
  if (sent == head.size() + body.size()) return;
  const std::size_t sent_of_head = std::min(sent, head.size());
  backlog_.append(head.substr(sent_of_head)).append(body.substr(sent - sent_of_head));
  if (!was_draining) drain();
}

void Stream::drain() {
  socket_.async_wait(Socket::wait_write, [this, self = shared_from_this()](ErrorCode) {
    if (!socket_.is_open()) return;
    backlog_sent_ += send_now(std::string_view(backlog_).substr(backlog_sent_), {});
    if (backlog_sent_ < backlog_.size()) return drain();
    recycle(backlog_);
    backlog_sent_ = 0;
    on_drained();
  });
}

void Stream::acknowledge_now() {
  set_option(socket_.native_handle(), IPPROTO_TCP, TCP_QUICKACK, 1);
}

}  // namespace shoal::http
