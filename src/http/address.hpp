#pragma once

#include <netinet/in.h>
#include <sys/un.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::http {

/// An IP address and a port, or a Unix socket. An IPv4 address is held in its IPv6 form, ::ffff:a.b.c.d.
struct Address {
  /// The same, as the system takes and gives it.
  union Native {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
    sockaddr_un local;
  };

  /// Nothing for a name.
  static std::optional<Address> parse(std::string_view numeric);
  /// IPv4 comes first. It may block. Throws InputError.
  static std::vector<Address> look_up(const std::string& host, std::uint16_t port);
  /// A Unix socket, for clients only. It counts as loopback. Throws Error if the path is too long.
  static Address of_path(std::string path);
  static Address from(const Native& native);

  bool is_v4() const { return IN6_IS_ADDR_V4MAPPED(&ip); }
  bool is_loopback() const;
  bool is_wildcard() const;
  int family() const { return !path.empty() ? AF_UNIX : is_v4() ? AF_INET : AF_INET6; }
  Native native() const;
  socklen_t native_size() const;
  std::string host() const;  ///< In digits, without the port.

  in6_addr ip{};
  std::uint16_t port = 0;
  std::string path;
};

/// A range of addresses.
class Network {
 public:
  /// Reads CIDR notation, or one address. Throws InputError.
  explicit Network(std::string_view text);
  bool contains(const Address& address) const;

 private:
  Address first_;
  unsigned bits_ = 128;
};

/// The host of `host[:port]` or `[host][:port]`.
std::string_view host_of(std::string_view authority);

/// This machine's name.
std::string host_name();

}  // namespace shoal::http
