#include "http/address.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/error.hpp"
#include "core/plain_number.hpp"

namespace shoal::http {
namespace {

constexpr unsigned bits_before_v4 = 96;

bool bit(const Address& address, unsigned index) {
  return (address.ip.s6_addr[index / 8] >> (7 - index % 8) & 1) != 0;
}

}  // namespace

std::optional<Address> Address::parse(std::string_view numeric) {
  const std::string text(numeric);
  Native native{.v6 = {}};
  if (inet_pton(AF_INET, text.c_str(), &native.v4.sin_addr) == 1) {
    native.v4.sin_family = AF_INET;
  } else if (inet_pton(AF_INET6, text.c_str(), &native.v6.sin6_addr) != 1) {
    return std::nullopt;
  }
  return from(native);
}

std::vector<Address> Address::look_up(const std::string& host, std::uint16_t port) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found); code != 0) {
    throw InputError("cannot find the host \"{}\": {}", host, gai_strerror(code));
  }
  std::vector<Address> addresses;
  for (const addrinfo* entry = found; entry; entry = entry->ai_next) {
    Native native{.v6 = {}};
    std::memcpy(&native, entry->ai_addr, std::min<std::size_t>(entry->ai_addrlen, sizeof native));
    addresses.push_back(from(native));
  }
  freeaddrinfo(found);
  // shoal listens on IPv4 by default, so anybody may hold the same port of localhost on IPv6.
  std::ranges::stable_partition(addresses, &Address::is_v4);
  return addresses;
}

Address Address::of_path(std::string path) {
  if (path.size() >= sizeof(sockaddr_un::sun_path)) throw Error("{} is too long a path for a socket", path);
  return {.ip = in6addr_loopback, .path = std::move(path)};
}

Address Address::from(const Native& native) {
  if (native.any.sa_family != AF_INET) return {native.v6.sin6_addr, ntohs(native.v6.sin6_port)};
  Address address{.port = ntohs(native.v4.sin_port)};
  address.ip.s6_addr16[5] = 0xffff;
  address.ip.s6_addr32[3] = native.v4.sin_addr.s_addr;
  return address;
}

bool Address::is_loopback() const {
  return is_v4() ? ip.s6_addr[12] == IN_LOOPBACKNET : IN6_IS_ADDR_LOOPBACK(&ip);
}

bool Address::is_wildcard() const {
  return is_v4() ? ip.s6_addr32[3] == INADDR_ANY : IN6_IS_ADDR_UNSPECIFIED(&ip);
}

socklen_t Address::native_size() const {
  if (!path.empty()) return sizeof(sockaddr_un);
  return is_v4() ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
}

Address::Native Address::native() const {
  if (!path.empty()) {
    Native native{.local = {.sun_family = AF_UNIX}};
    path.copy(native.local.sun_path, sizeof native.local.sun_path - 1);
    return native;
  }
  if (is_v4()) return {.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {ip.s6_addr32[3]}}};
  return {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = ip}};
}

std::string Address::host() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(family(), &ip.s6_addr[is_v4() ? 12 : 0], text.data(), text.size());
}

Network::Network(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto address = Address::parse(text.substr(0, slash));
  bool valid = address.has_value();
  if (address && slash != text.npos) {
    const auto bits = plain_number<unsigned>(text.substr(slash + 1));
    const unsigned skipped = text.find(':') == text.npos ? bits_before_v4 : 0;
    valid = bits && *bits <= 128 - skipped;
    bits_ = bits.value_or(0) + skipped;
  }
  if (!address || !valid) throw InputError("\"{}\" is no address or network such as 10.1.0.0/16", text);
  first_ = *address;
}

bool Network::contains(const Address& address) const {
  for (unsigned i = 0; i < bits_; ++i) {
    if (bit(address, i) != bit(first_, i)) return false;
  }
  return address.is_v4() == first_.is_v4();
}

std::string_view host_of(std::string_view authority) {
  const std::string_view host = authority.substr(0, authority.find(':', authority.rfind(']') + 1));
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace shoal::http
