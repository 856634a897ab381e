#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "http/address.hpp"

namespace shoal::http {

/// A port number from 0 to 65535. Throws InputError, naming `source`, for any other text.
std::uint16_t parse_port(std::string_view text, std::string_view source);

/// The text as one part of a path or a query.
std::string percent_encoded(std::string_view text);
/// Throws InputError for a % that two hexadecimal digits do not follow.
std::string percent_decoded(std::string_view text);

/// An address that is only compared or passed on: http[s]://host[:port][/path].
struct WebAddress {
  /// Throws InputError, naming `source`. The message does not repeat the text, which may be a secret.
  static WebAddress parse(std::string_view text, std::string_view source);

  std::string origin;  ///< As a browser sends it: in lower case, and without the scheme's usual port.
  std::string host;
  std::string prefix;  ///< No slash at its end.
};

/// Where a server is: http://host[:port][/prefix].
struct Url {
  /// Looks the host up, which may block. Throws InputError.
  static Url resolve(std::string_view text);
  static Url loopback(std::uint16_t port);

  /// For people: a token in it is hidden.
  std::string text() const;
  std::string text_with_token() const { return "http://" + authority + prefix; }

  std::string authority;  ///< The host and the port, as written.
  std::string prefix;     ///< Goes before every path; no slash at its end.
  std::vector<Address> addresses;
  /// A token to send as a header, which a stock server ignores where it would not know the prefix.
  std::string bearer;
};

}  // namespace shoal::http
