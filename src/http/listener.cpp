#include "http/listener.hpp"

#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cstring>

#include "core/error.hpp"
#include "http/guest.hpp"

namespace shoal::http {
namespace {

using namespace std::chrono_literals;

[[noreturn]] void cannot_listen(const Address& address) {
  const int cause = errno;
  throw Error(
      "cannot listen on port {} of {}: {}{}", address.port, address.host(), std::strerror(cause),
      cause == EADDRINUSE ? ". Another program has it, perhaps another user's; choose another port" : "");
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

/// Probes keep a firewall from forgetting a client that waits for hours, and find one whose host has gone.
void probe_silent_clients(int socket) {
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 60);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 60);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 15);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
}

}  // namespace

Capacity Capacity::of_this_machine() {
  const std::size_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  // A crowd of clients must leave the program descriptors for its own work.
  return {.connections = static_cast<std::size_t>(sysconf(_SC_OPEN_MAX) / 4 * 3),
          .bytes = std::min(memory / 4, std::size_t{4} << 30)};
}

class Listener::State {
 public:
  State(std::shared_ptr<House> house, std::uint16_t port) : house_(std::move(house)), pause_(house_->loop) {
    // Accepted sockets inherit the options.
    set_option(socket_.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    address_ = bind_to(socket_, house_->gate.address(), port);
    if (!address_.is_loopback()) probe_silent_clients(socket_.get());
    set_option(socket_.get(), IPPROTO_TCP, TCP_DEFER_ACCEPT, 1);  // Wakes us once, when the request is there.
    if (listen(socket_.get(), 65535) != 0) cannot_listen(address_);
    set_option(socket_.get(), IPPROTO_TCP, TCP_QUICKACK, 0);  // The reply carries the acknowledgement.
    if (house_->gate.needs_owners() && !owners_.find(address_, {})) {
      throw Error(
          "cannot keep other users out: this kernel does not say who owns a socket (sock_diag). "
          "Use a token instead, with --listen 127.0.0.1");
    }
    watch();
  }
  ~State() {
    while (!house_->guests.empty()) std::shared_ptr(house_->guests.front())->leave();
  }

  std::uint16_t port() const { return address_.port; }
  std::string url() const { return house_->gate.url(port()); }

 private:
  void watch() {
    watch_.emplace(house_->loop, socket_.get(), [this] { return accept_waiting(); });
  }

  /// Leaves new clients in the kernel's backlog for a while.
  bool pause() {
    pause_.after(50ms, [this] { watch(); });
    return false;
  }

  bool is_full() const { return house_->guests.size() >= house_->capacity.connections; }

  bool accept_waiting() {
    if (is_full() && !house_->make_room_for_connections()) return pause();
    constexpr int most_at_once = 8;  // Then the open connections get their turn.
    for (int i = 0; i < most_at_once && !is_full(); ++i) {
      Address::Native native{.v6 = {}};
      socklen_t size = sizeof native;
      Descriptor accepted(accept4(socket_.get(), &native.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
      if (!accepted) {
        return errno == EAGAIN || errno == ECONNABORTED ||
               (errno == EMFILE && i == 0 && house_->make_room_for_connections()) || pause();
      }
      const Guest::Identity identity = identify(accepted, Address::from(native));
      Guest::welcome(house_, std::move(accepted), identity);
    }
    return true;
  }

  Guest::Identity identify(const Descriptor& socket, const Address& peer) {
    const auto owned = owners_.find(peer, address_.is_wildcard() ? local_address(socket) : address_);
    const std::uint32_t inode = owned && owned->user == user_ ? owned->inode : 0;
    return {peer, house_->gate.admit(peer, inode != 0), inode};
  }

  std::shared_ptr<House> house_;
  Descriptor socket_ = new_socket(house_->gate.address());
  Address address_;
  uid_t user_ = geteuid();
  SocketOwners owners_;
  std::optional<ReadWatch> watch_;
  Timer pause_;
};

Listener::Listener(Loop& loop, std::uint16_t port, Handler handler, const Access& access,
                   const Capacity& capacity)
    : state_(std::make_unique<State>(
          std::make_shared<House>(loop, std::move(handler), Gate(access), capacity), port)) {}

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
