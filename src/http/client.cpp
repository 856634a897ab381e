#include "http/client.hpp"

#include <fmt/format.h>
#include <netinet/tcp.h>

#include <cstring>
#include <optional>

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

/// aiohttp, and so UM-Bridge's Python server, reads JSON without a Content-Type, and hands one that is sent
/// to Python's parser of e-mails. That is a fifth of its work on a small request.
bool is_slowed_by_label(const Response& response) {
  return response.headers.find("Server").value_or("").find(" aiohttp/") != std::string_view::npos;
}

}  // namespace

/// Refers to its client only while it is open, and the client closes it before it goes.
class Client::Connection final : public Stream {
 public:
  Connection(Client& client, Descriptor socket, std::size_t address)
      : Stream(client.loop_, std::move(socket)), client_(client), address_(address) {}

  void transmit() { write(outgoing_.assign(client_.head_), client_.body_); }
  bool wants_label() const { return wants_label_.value_or(true); }

 private:
  bool is_streamed() const { return client_.sink_ && answer_.response.status == 200; }

  void on_input(std::string_view& input) override {
    if (!client_.done_) return leave();  // Nobody asked: some servers announce an idle timeout so.
    could_be_stale_ = false;
    Progress progress = parser_.feed(input);
    while (progress == Progress::header_done ||
           (progress == Progress::complete && answer_.response.status < 200)) {
      if (is_streamed()) parser_.lift_body_limit();
      progress = parser_.feed(input);
    }
    if (is_streamed() && !answer_.response.body.empty()) {
      client_.sink_(answer_.response.body);
      answer_.response.body.clear();
    }
    if (progress == Progress::incomplete) return acknowledge_now();
    if (progress == Progress::body_too_large) {
      return fail(Fault::unreadable,
                  fmt::format("the reply is over the limit of {} MiB", max_body_bytes >> 20));
    }
    if (progress != Progress::complete) return fail(Fault::unreadable, "the reply is not valid HTTP");
    could_be_stale_ = true;
    if (!wants_label_) wants_label_ = !is_slowed_by_label(answer_.response);
    if (!parser_.keep_alive() || draining() || !input.empty()) leave();
    client_.finish(answer_);
    recycle(answer_.response.body);
  }

  void on_end(int error) override {
    leave();
    if (!client_.done_) return;
    if (!has_sent()) return client_.on_connect_failed(address_, std::strerror(error));
    client_.may_have_arrived_ = true;
    if (could_be_stale_) return client_.connect(0);
    if (error == 0 && !is_streamed() && parser_.finish()) return client_.finish(answer_);
    fail(Fault::dropped, error == 0 ? "the connection was closed" : std::strerror(error));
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
  std::size_t address_;
  std::string outgoing_;
  Answer answer_;
  Parser<Response> parser_{answer_.response};
  bool could_be_stale_ = false;
  std::optional<bool> wants_label_;  ///< Known from the first reply on.
};

void Client::send(std::string_view method, std::string_view path, std::string_view body, Callback done,
                  const Headers& headers) {
  head_.assign(method).append(" ").append(url_.prefix).append(path);
  head_.append(" HTTP/1.1\r\nHost: ").append(url_.authority);
  if (method != "GET" || !body.empty()) {
    if (!connection_ || connection_->wants_label()) head_.append("\r\nContent-Type: application/json");
    head_.append("\r\nContent-Length: ").append(std::to_string(body.size()));
  }
  if (!url_.bearer.empty()) head_.append("\r\nAuthorization: Bearer ").append(url_.bearer);
  head_.append("\r\n").append(headers.lines()).append("\r\n");
  body_ = body;
  done_ = std::move(done);
  sink_ = nullptr;
  may_have_arrived_ = false;
  if (connection_) return connection_->transmit();
  connect(0);
}

void Client::fetch(std::string_view method, std::string_view path, std::string_view body, Sink sink,
                   Callback done, const Headers& headers) {
  send(method, path, body, std::move(done), headers);
  sink_ = std::move(sink);
}

void Client::close() {
  if (connection_) std::exchange(connection_, nullptr)->close();
  failure_.cancel();
  done_ = nullptr;
}

void Client::connect(std::size_t address) {
  const Address& server = url_.addresses[address];
  const Address::Native native = server.native();
  Descriptor opened = new_socket(server);
  if (opened && !server.is_loopback()) notice_dead_hosts(opened.get());
  if (opened && (::connect(opened.get(), &native.any, server.native_size()) == 0 || errno == EINPROGRESS)) {
    connection_ = std::make_shared<Connection>(*this, std::move(opened), address);
    // On loopback the connection is made by now. Elsewhere the stream sends when it is.
    if (connection_->open()) return connection_->transmit();
  }
  const std::string cause = std::strerror(errno);
  connection_.reset();
  failure_.after({}, [this, address, cause] { on_connect_failed(address, cause); });
}

void Client::on_connect_failed(std::size_t address, const std::string& cause) {
  if (address + 1 < url_.addresses.size()) return connect(address + 1);
  Answer answer{.fault = may_have_arrived_ ? Fault::dropped : Fault::unreachable,
                .cause = may_have_arrived_ ? "the connection was closed" : cause};
  finish(answer);
}

void Client::finish(Answer& answer) {
  std::exchange(done_, nullptr)(answer);
}

}  // namespace shoal::http
