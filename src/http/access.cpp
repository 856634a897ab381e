#include "http/access.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"

namespace shoal::http {

Access with_environment(Access access) {
  const auto take = [](const char* variable, std::string& setting) {
    if (const char* value = std::getenv(variable); value && setting.empty()) setting = value;
    unsetenv(variable);
  };
  take("SHOAL_LISTEN", access.listen);
  take("SHOAL_TOKEN", access.token);
  return access;
}

std::string with_token_filled_in(std::string_view url) {
  constexpr std::string_view mark = "/t/$SHOAL_TOKEN";
  const std::size_t at = url.find(mark);
  if (at == url.npos) return std::string(url);
  const char* token = std::getenv("SHOAL_TOKEN");
  if (!token) throw InputError("the URL asks for $SHOAL_TOKEN, which is not set");
  return fmt::format("{}/t/{}{}", url.substr(0, at), token, url.substr(at + mark.size()));
}

std::string new_token() {
  std::array<std::uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof bits) != 0) throw Error("cannot make a token: {}", std::strerror(errno));
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

std::string without_tokens(std::string_view text) {
  constexpr std::string_view mark = "/t/";
  std::string shown;
  for (std::size_t at = text.find(mark); at != text.npos; at = text.find(mark)) {
    shown.append(text.substr(0, at + mark.size())).append("***");
    text.remove_prefix(std::min(text.find_first_of("/ \t\r\n\"'", at + mark.size()), text.size()));
  }
  return shown.append(text);
}

}  // namespace shoal::http
