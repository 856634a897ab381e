#include "http/url.hpp"

#include <netdb.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"

namespace shoal::http {
namespace {

std::vector<Url::Address> look_up(const std::string& host, std::uint16_t port) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found); code != 0) {
    throw InputError("cannot find the host \"{}\": {}", host, gai_strerror(code));
  }
  std::vector<Url::Address> addresses;
  for (const addrinfo* entry = found; entry; entry = entry->ai_next) {
    addresses.push_back({.bytes = {}, .size = entry->ai_addrlen});
    std::memcpy(&addresses.back().bytes, entry->ai_addr, entry->ai_addrlen);
  }
  freeaddrinfo(found);
  // shoal listens on IPv4, so anybody may hold the same port of localhost on IPv6.
  std::ranges::stable_partition(addresses, [](const auto& each) { return each.bytes.ss_family == AF_INET; });
  return addresses;
}

}  // namespace

std::uint16_t parse_port(std::string_view text, std::string_view source) {
  std::uint16_t port = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), port);
  if (fault != std::errc{} || end != text.data() + text.size()) {
    throw InputError("{}: \"{}\" is no port number from 0 to 65535", source, text);
  }
  return port;
}

Url Url::resolve(std::string_view text) {
  constexpr std::string_view scheme = "http://";
  const auto unfit = [](char letter) { return letter <= ' ' || letter > '~' || std::strchr("?#@", letter); };
  if (!lower_case(text).starts_with(scheme) || std::ranges::any_of(text, unfit)) {
    throw InputError("\"{}\" is no URL of the form http://host:port", text);
  }
  std::string_view rest = text.substr(scheme.size());
  while (rest.ends_with('/')) rest.remove_suffix(1);
  const std::string_view authority = rest.substr(0, rest.find('/'));
  const std::size_t colon = authority.find(':', authority.rfind(']') + 1);
  std::string_view host = authority.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::uint16_t port = colon == authority.npos ? 80 : parse_port(authority.substr(colon + 1), text);
  return {std::string(authority), std::string(rest.substr(authority.size())),
          look_up(std::string(host), port)};
}

Url Url::loopback(std::uint16_t port) {
  return resolve(fmt::format("http://127.0.0.1:{}", port));
}

}  // namespace shoal::http
