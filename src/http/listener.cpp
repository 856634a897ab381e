#include "http/listener.hpp"

#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cstring>
#include <unordered_set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "http/gate.hpp"
#include "http/parser.hpp"
#include "http/socket_owners.hpp"
#include "http/stream.hpp"

namespace shoal::http {
namespace {

using namespace std::chrono_literals;

class Connection;

/// What a listener shares with its connections. The listener closes them all when it goes.
struct Site {
  Loop& loop;
  Listener::Handler handler;
  Gate gate;
  std::unordered_set<Connection*> connections;
};

class Connection final : public Stream, public Exchange {
 public:
  Connection(std::shared_ptr<Site> site, Descriptor socket, const Address& peer,
             std::optional<Admission> earned)
      : Stream(site->loop, std::move(socket), AF_INET),
        site_(std::move(site)),
        peer_(peer.host()),
        earned_(earned) {
    site_->connections.insert(this);
  }
  ~Connection() override { site_->connections.erase(this); }

  using Stream::read;

  const Request& request() const override { return request_; }
  Admission admission() const override { return admission_; }
  const std::string& peer() override { return peer_; }
  void on_departure(std::function<void()> callback) override {
    if (phase_ == Phase::handling) on_departure_ = std::move(callback);
  }

  void reply(int status, std::string_view body, const Headers& headers) override {
    on_departure_ = nullptr;
    if (!socket().is_open()) return;
    if (!parser_.keep_alive()) close_follows();
    send(status, body, headers, parser_.keep_alive());
    recycle(request_.body);
    phase_ = Phase::replying;
    if (!draining()) on_drained();
  }

  /// Closing at once would reset a client that is still sending, before it has read why.
  void refuse(int status, const std::string& type, const std::string& message) {
    send(status, error_response(status, type, message).body, {}, false);
    phase_ = Phase::refused;
    unread().remove_prefix(unread().size());
    if (!draining()) shutdown(socket().native_handle(), SHUT_WR);
    linger_.emplace(site_->loop).after(2s, [this] { close(); });
  }

 private:
  enum class Phase { header, body, handling, replying, refused };

  void send(int status, std::string_view body, const Headers& headers, bool keep_alive) {
    head_.assign("HTTP/1.1 ").append(std::to_string(status)).append(" ").append(reason_phrase(status));
    head_.append("\r\nContent-Type: application/json\r\nContent-Length: ")
        .append(std::to_string(body.size()));
    head_.append(keep_alive ? "\r\nConnection: keep-alive\r\n" : "\r\nConnection: close\r\n");
    head_.append(headers.lines()).append("\r\n");
    write(head_, request_.method == "HEAD" ? "" : body);
  }

  void on_input() override {
    if (phase_ == Phase::refused) unread().remove_prefix(unread().size());
    if (phase_ != Phase::header && phase_ != Phase::body) return;
    const Progress progress = parser_.feed(unread());
    if (progress != Progress::incomplete && progress != Progress::complete)
      return refuse_unreadable(progress);
    if (phase_ == Phase::header && parser_.header_done()) {
      const Gate::Verdict verdict = site_->gate.admit(request_, earned_);
      if (!verdict.admission) return refuse(403, "Forbidden", std::string(verdict.refusal));
      admission_ = *verdict.admission;
      phase_ = Phase::body;
      if (progress == Progress::incomplete &&
          lower_case(request_.headers.find("Expect").value_or("")) == "100-continue") {
        write("HTTP/1.1 100 Continue\r\n\r\n");
      }
    }
    if (progress == Progress::incomplete) return acknowledge_now();
    phase_ = Phase::handling;
    site_->handler(std::shared_ptr<Exchange>(shared_from_this(), this));
  }

  void refuse_unreadable(Progress fault) {
    if (fault == Progress::header_too_large) {
      refuse(431, "InvalidInput",
             fmt::format("the header is over the limit of {} KiB", max_header_bytes >> 10));
    } else if (fault == Progress::body_too_large) {
      refuse(413, "InvalidInput", fmt::format("the body is over the limit of {} MiB", max_body_bytes >> 20));
    } else {
      refuse(400, "InvalidInput", "the request is not valid HTTP/1.1");
    }
  }

  void on_drained() override {
    if (phase_ != Phase::replying) return;
    if (!parser_.keep_alive()) return close();
    phase_ = Phase::header;
    if (unread().empty()) return;
    // A pipelined request. Posting it keeps the handler from being entered within its own reply.
    site_->loop.post([this, self = shared_from_this()] {
      if (socket().is_open() && !unread().empty()) on_input();
      read();
    });
  }

  void on_end(ErrorCode /*cause*/) override {
    if (const auto callback = std::exchange(on_departure_, nullptr)) callback();
  }

  std::shared_ptr<Site> site_;
  std::string peer_;
  std::optional<Admission> earned_;
  Admission admission_ = Admission::network;
  Phase phase_ = Phase::header;
  Request request_;
  Parser<Request> parser_{request_};
  std::string head_;
  std::function<void()> on_departure_;
  std::optional<Timer> linger_;
};

/// Sockets are made here and not by Asio, whose own would leak into child processes.
Descriptor new_socket(const Address& address) {
  return Descriptor(socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

[[noreturn]] void cannot_listen(const Address& address) {
  throw Error("cannot listen on port {} of {}: {}", address.port, address.host(), std::strerror(errno));
}

Address local_address(const Descriptor& socket) {
  Address::Native native{.v6 = {}};
  socklen_t size = sizeof native;
  getsockname(socket.get(), &native.any, &size);
  return Address::from(native);
}

Address bind_to(const Descriptor& socket, Address address, std::uint16_t port) {
  address.port = port;
  const Address::Native native = address.native();
  if (!socket || bind(socket.get(), &native.any, address.native_size()) != 0) cannot_listen(address);
  return local_address(socket);
}

}  // namespace

class Listener::State {
 public:
  State(Loop& loop, std::uint16_t port, Handler handler, const Access& access)
      : site_(std::make_shared<Site>(loop, std::move(handler), Gate(access))), pause_(loop) {
    set_option(socket_.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(socket_.get(), IPPROTO_TCP, TCP_NODELAY, 1);  // Accepted sockets inherit it.
    address_ = bind_to(socket_, site_->gate.address(), port);
    if (listen(socket_.get(), 65535) != 0) cannot_listen(address_);
    set_option(socket_.get(), IPPROTO_TCP, TCP_QUICKACK, 0);  // The reply carries the acknowledgement.
    if (!site_->gate.takes_token() && !owners_.find(address_, {})) {
      throw Error("cannot keep other users out: this kernel does not say who owns a socket (sock_diag)");
    }
    watch();
  }
  ~State() {
    for (Connection* connection : site_->connections) connection->close();
  }

  std::uint16_t port() const { return address_.port; }
  std::string url() const { return site_->gate.url(port()); }

 private:
  void watch() {
    watch_.emplace(site_->loop, socket_.get(), [this] { return accept_waiting(); });
  }

  /// Leaves new clients in the kernel's backlog for a while.
  bool pause() {
    pause_.after(20ms, [this] { watch(); });
    return false;
  }

  bool accept_waiting() {
    constexpr int most_at_once = 64;  // Then the open connections get their turn.
    for (int i = 0; i < most_at_once; ++i) {
      if (site_->connections.size() >= most_connections_) return pause();
      Address::Native native{.v6 = {}};
      socklen_t size = sizeof native;
      Descriptor accepted(accept4(socket_.get(), &native.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
      if (!accepted) return errno == EAGAIN || errno == ECONNABORTED || pause();
      const Address peer = Address::from(native);
      const auto owned = owners_.find(peer, address_.is_wildcard() ? local_address(accepted) : address_);
      const auto earned = site_->gate.admit(peer, owned && owned->user == user_);
      const auto connection = std::make_shared<Connection>(site_, std::move(accepted), peer, earned);
      if (!earned && !site_->gate.takes_token()) {
        connection->refuse(403, "Forbidden", "this port belongs to another user");
      }
      connection->read();
    }
    return true;
  }

  std::shared_ptr<Site> site_;
  Descriptor socket_ = new_socket(site_->gate.address());
  Address address_;
  // A crowd of clients must leave the program descriptors for its own work.
  std::size_t most_connections_ = sysconf(_SC_OPEN_MAX) / 4 * 3;
  uid_t user_ = geteuid();
  SocketOwners owners_;
  std::optional<ReadWatch> watch_;
  Timer pause_;
};

Listener::Listener(Loop& loop, std::uint16_t port, Handler handler, const Access& access)
    : state_(std::make_unique<State>(loop, port, std::move(handler), access)) {}

Listener::~Listener() = default;

std::uint16_t Listener::port() const {
  return state_->port();
}

std::string Listener::url() const {
  return state_->url();
}

std::uint16_t free_port() {
  const Address loopback = Address::look_up("127.0.0.1", 0).front();
  return bind_to(new_socket(loopback), loopback, 0).port;
}

}  // namespace shoal::http
