#include "http/stream.hpp"

#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "http/message.hpp"

namespace shoal::http {

void set_option(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

Descriptor new_socket(const Address& address) {
  Descriptor opened(socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!opened) return opened;
  set_option(opened.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  // Loopback has no congestion, and a default such as BBR would model and pace every packet.
  constexpr std::string_view plainest = "reno";
  if (address.is_loopback())
    setsockopt(opened.get(), IPPROTO_TCP, TCP_CONGESTION, plainest.data(), plainest.size());
  return opened;
}

bool Stream::open() {
  interest_ = EPOLLIN;
  if (context_.watch(socket(), interest_, *this)) return true;
  socket_ = Descriptor();
  return false;
}

void Stream::close() {
  if (!is_open()) return;
  if (interest_ != 0) context_.forget(socket());
  socket_ = Descriptor();
  lent_ = {};
  recycle(backlog_);
}

void Stream::update_interest() {
  const std::uint32_t wanted = (leftover_.size() < max_header_bytes ? EPOLLIN : EPOLLRDHUP) |
                               (draining() ? std::uint32_t{EPOLLOUT} : 0);
  if (is_open() && std::exchange(interest_, wanted) != wanted) context_.change(socket(), wanted);
}

void Stream::on_ready(std::uint32_t events) {
  const auto self = shared_from_this();
  if ((events & EPOLLOUT) != 0 && draining()) drain();
  if ((events & ~EPOLLOUT) == 0 || !is_open()) return;
  if (leftover_.size() < max_header_bytes) return receive();
  close();
  on_end(0);
}

void Stream::receive() {
  const ssize_t size = recv(socket(), context_.input.data(), context_.input.size(), 0);
  if (size > 0) return offer({context_.input.data(), static_cast<std::size_t>(size)});
  const int error = size < 0 ? errno : send_error_;
  if (error == EAGAIN) return;
  close();
  on_end(error);
}

void Stream::offer(std::string_view fresh) {
  std::string joined;
  joined.swap(leftover_);
  std::string_view input = joined.empty() ? fresh : joined.append(fresh);
  on_input(input);
  if (is_open()) leftover_.assign(input);
  update_interest();
}

void Stream::offer_again() {
  if (is_open() && !leftover_.empty()) offer({});
}

std::size_t Stream::send_now(std::string_view first, std::string_view second) {
  const int flags = MSG_NOSIGNAL | (close_follows_ ? MSG_MORE : 0);
  ssize_t sent = 0;
  if (second.empty()) {
    sent = send(socket(), first.data(), first.size(), flags);
  } else {
    std::array<iovec, 2> parts{
        {{const_cast<char*>(first.data()), first.size()}, {const_cast<char*>(second.data()), second.size()}}};
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    sent = sendmsg(socket(), &message, flags);
  }
  has_sent_ |= sent > 0;
  if (sent >= 0) return sent;
  if (errno == EAGAIN) return 0;
  send_error_ = errno;
  return first.size() + second.size();
}

void Stream::write(std::string& head, std::string_view body) {
  constexpr std::size_t most_copied = 2048;  // Below it, a copy is cheaper than a gathering write.
  if (body.size() <= most_copied) head.append(std::exchange(body, {}));
  keep_body();
  const std::size_t sent = draining() ? 0 : send_now(head, body);
  if (sent < head.size() + body.size()) {
    const std::size_t sent_of_head = std::min(sent, head.size());
    backlog_.append(head, sent_of_head);
    lent_ = body.substr(sent - sent_of_head);
    update_interest();
  }
  recycle(head);
}

void Stream::keep_body() {
  if (!lent_.empty()) backlog_.append(std::exchange(lent_, {}));
}

void Stream::drain() {
  const std::string_view own = std::string_view(backlog_).substr(backlog_sent_);
  const std::size_t sent = send_now(own, lent_);
  if (sent < own.size()) {
    backlog_sent_ += sent;
  } else {
    recycle(backlog_);
    backlog_sent_ = 0;
    lent_.remove_prefix(sent - own.size());
  }
  update_interest();
  on_sent(sent);
}

void Stream::acknowledge_now() {
  set_option(socket(), IPPROTO_TCP, TCP_QUICKACK, 1);
}

}  // namespace shoal::http
