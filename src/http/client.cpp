#include "http/client.hpp"

#include <fmt/format.h>
#include <netinet/tcp.h>

#include <cstring>

#include "http/parser.hpp"
#include "http/stream.hpp"

namespace shoal::http {
namespace {

/// A host that vanishes sends no reset. These give up on it after about 15 s of connecting or 25 s
/// of silence, however long a live server computes.
void notice_dead_hosts(int socket) {
  set_option(socket, IPPROTO_TCP, TCP_SYNCNT, 3);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 10);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
}

}  // namespace

/// Refers to its client only while it is open, and the client closes it before it goes.
class Client::Connection final : public Stream {
 public:
  Connection(Client& client, Descriptor socket, int family)
      : Stream(client.loop_, std::move(socket), family), client_(client) {}

  void connect(std::size_t index) {
    const Address& address = client_.url_.addresses[index];
    const Address::Native native = address.native();
    const Socket::endpoint_type endpoint(&native, address.native_size(), IPPROTO_TCP);
    socket().async_connect(endpoint, [this, self = shared_from_this(), index](ErrorCode error) {
      if (!socket().is_open()) return;
      if (error) return client_.on_connect_failed(index, error.message());
      transmit();
      read();
    });
  }

  void transmit() {
    client_.may_have_arrived_ = true;
    write(client_.head_, client_.body_);
  }

 private:
  void on_input() override {
    if (!client_.done_) return leave();  // Nobody asked: some servers announce an idle timeout so.
    could_be_stale_ = false;
    Progress progress = parser_.feed(unread());
    while (progress == Progress::complete && answer_.response.status < 200) progress = parser_.feed(unread());
    if (progress == Progress::incomplete) return acknowledge_now();
    if (progress == Progress::body_too_large) {
      return fail(Fault::unreadable,
                  fmt::format("the reply is over the limit of {} MiB", max_body_bytes >> 20));
    }
    if (progress != Progress::complete) return fail(Fault::unreadable, "the reply is not valid HTTP");
    could_be_stale_ = true;
    if (!parser_.keep_alive() || draining() || !unread().empty()) leave();
    client_.finish(answer_);
    recycle(answer_.response.body);
  }

  void on_end(ErrorCode cause) override {
    leave();
    if (!client_.done_) return;
    if (could_be_stale_) return client_.connect(0);
    const bool closed = cause == asio::error::eof;
    if (closed && parser_.finish()) return client_.finish(answer_);
    fail(Fault::dropped, closed ? "the connection was closed" : cause.message());
  }

  void fail(Fault fault, std::string cause) {
    leave();
    Answer answer{.fault = fault, .cause = std::move(cause)};
    client_.finish(answer);
  }

  void leave() {
    close();
    client_.connection_.reset();
  }

  Client& client_;
  Answer answer_;
  Parser<Response> parser_{answer_.response};
  bool could_be_stale_ = false;
};

void Client::send(std::string_view method, std::string_view path, std::string_view body, Callback done) {
  head_.assign(method).append(" ").append(url_.prefix).append(path);
  head_.append(" HTTP/1.1\r\nHost: ").append(url_.authority);
  if (method != "GET") {
    head_.append("\r\nContent-Type: application/json\r\nContent-Length: ")
        .append(std::to_string(body.size()));
  }
  head_.append("\r\n\r\n");
  body_ = body;
  done_ = std::move(done);
  may_have_arrived_ = false;
  if (connection_) return connection_->transmit();
  connect(0);
}

void Client::close() {
  if (connection_) std::exchange(connection_, nullptr)->close();
  failure_.cancel();
  done_ = nullptr;
}

void Client::connect(std::size_t address) {
  const int family = url_.addresses[address].family();
  Descriptor opened(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!opened) {
    const std::string cause = std::strerror(errno);
    return failure_.after({}, [this, address, cause] { on_connect_failed(address, cause); });
  }
  set_option(opened.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  if (!url_.addresses[address].is_loopback()) notice_dead_hosts(opened.get());
  connection_ = std::make_shared<Connection>(*this, std::move(opened), family);
  connection_->connect(address);
}

void Client::on_connect_failed(std::size_t address, const std::string& cause) {
  if (connection_) std::exchange(connection_, nullptr)->close();
  if (address + 1 < url_.addresses.size()) return connect(address + 1);
  Answer answer{.fault = may_have_arrived_ ? Fault::dropped : Fault::unreachable,
                .cause = may_have_arrived_ ? "the connection was closed" : cause};
  finish(answer);
}

void Client::finish(Answer& answer) {
  std::exchange(done_, nullptr)(answer);
}

}  // namespace shoal::http
