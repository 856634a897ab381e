#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shoal::http {

/// Where a server listens, and who may use it besides the user who runs it. The default is nobody else.
struct Access {
  std::string listen;  ///< An address or a name of this machine; 0.0.0.0 is all. Empty: 127.0.0.1.
  std::string token;   ///< Admits paths under /t/<token>. With `listen` and none, one is made up.
  std::vector<std::string> allow;  ///< Networks, in CIDR notation, that need no token.
  bool strict = false;  ///< Even the user needs the token, and with it no other site's page gets in.
  /// With `strict`: nobody needs a token, though other sites' pages are still kept out.
  bool is_public = false;
  /// What browsers call the server, if not by its own name: that of a reverse proxy, with its prefix.
  std::string public_url;
};

/// Why a request was let in.
enum class Admission {
  owner,    ///< It comes from this machine and from the user who runs the server.
  token,    ///< It knew the token.
  network,  ///< It only comes from an allowed network.
};

/// Fills what is empty from $SHOAL_LISTEN and $SHOAL_TOKEN. It removes both from the environment, so that
/// child processes do not inherit them: call it before starting threads.
Access with_environment(Access access);

/// Fills in the token of a URL that has the very text /t/$SHOAL_TOKEN, and so can stand on a command line
/// that other users read. Throws InputError if the variable is not set.
std::string with_token_filled_in(std::string_view url);

/// 128 random bits, as 32 hexadecimal digits.
std::string new_token();

/// The text with every /t/<token> in it replaced by /t/***, for logs and messages.
std::string without_tokens(std::string_view text);

}  // namespace shoal::http
