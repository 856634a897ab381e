#include "http/url.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>

#include "core/error.hpp"
#include "core/plain_number.hpp"
#include "core/text.hpp"
#include "http/access.hpp"

namespace shoal::http {

std::uint16_t parse_port(std::string_view text, std::string_view source) {
  if (const auto port = plain_number<std::uint16_t>(text)) return *port;
  throw InputError("{}: \"{}\" is no port number from 0 to 65535", source, text);
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char letter : text) {
    const bool plain = std::isalnum(letter) || letter == '_' || letter == '-';
    encoded += plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t mark = text.find('%'); mark != text.npos; mark = text.find('%')) {
    const char* const digits = text.data() + mark + 1;
    unsigned char letter = 0;
    if (text.size() < mark + 3 || std::from_chars(digits, digits + 2, letter, 16).ptr != digits + 2) {
      throw InputError("a % in the URL needs two hexadecimal digits");
    }
    decoded.append(text.substr(0, mark)).push_back(static_cast<char>(letter));
    text.remove_prefix(mark + 3);
  }
  return decoded.append(text);
}

WebAddress WebAddress::parse(std::string_view text, std::string_view source) {
  const std::size_t mark = text.find("://");
  const std::string scheme = mark == text.npos ? "" : lower_case(text.substr(0, mark));
  const std::string_view rest = scheme.empty() ? "" : text.substr(mark + 3);
  const std::size_t end = std::min(rest.find_first_of("/?#"), rest.size());
  std::string authority = lower_case(rest.substr(0, end));
  const auto is_blank = [](unsigned char letter) { return letter <= ' ' || letter == 0x7f; };
  if ((scheme != "http" && scheme != "https") || host_of(authority).empty() || text.size() > 2000 ||
      std::ranges::any_of(text, is_blank)) {
    throw InputError("{} must be like https://example.org/path, without blanks", source);
  }
  if (authority.ends_with(scheme == "http" ? ":80" : ":443")) authority.resize(authority.rfind(':'));
  std::string_view prefix = rest.substr(end, rest.find_first_of("?#") - end);
  while (prefix.ends_with('/')) prefix.remove_suffix(1);
  return {scheme + "://" + authority, std::string(host_of(authority)), std::string(prefix)};
}

Url Url::resolve(std::string_view text) {
  constexpr std::string_view scheme = "http://";
  const auto unfit = [](char letter) { return letter <= ' ' || letter > '~' || std::strchr("?#@", letter); };
  if (!lower_case(text).starts_with(scheme) || std::ranges::any_of(text, unfit)) {
    throw InputError("\"{}\" is no URL of the form http://host:port", without_tokens(text));
  }
  std::string_view rest = text.substr(scheme.size());
  while (rest.ends_with('/')) rest.remove_suffix(1);
  const std::string_view authority = rest.substr(0, rest.find('/'));
  const std::size_t colon = authority.find(':', authority.rfind(']') + 1);
  const std::uint16_t port =
      colon == authority.npos ? 80 : parse_port(authority.substr(colon + 1), without_tokens(text));
  return {std::string(authority), std::string(rest.substr(authority.size())),
          Address::look_up(std::string(host_of(authority)), port)};
}

std::string Url::text() const {
  return without_tokens(text_with_token());
}

Url Url::loopback(std::uint16_t port) {
  return resolve(fmt::format("http://127.0.0.1:{}", port));
}

}  // namespace shoal::http
