#pragma once

#include <optional>
#include <string>
#include <vector>

#include "http/access.hpp"
#include "http/address.hpp"
#include "http/message.hpp"
#include "http/url.hpp"

namespace shoal::http {

/// Decides, by an Access, which requests get in. It does no I/O once it is made.
class Gate {
 public:
  struct Verdict {
    std::optional<Admission> admission;
    std::string_view refusal;  ///< Why there is none.
    std::string moved_to;      ///< Where a browser must go first, so that relative links work.
  };

  /// Throws InputError for an address, a token or a network that is unusable.
  explicit Gate(const Access& access);

  const Address& address() const { return address_; }
  /// What a client needs. It holds the token only if that was made up here, and is otherwise unknown.
  std::string url(std::uint16_t port) const;

  /// What the connection alone earns.
  std::optional<Admission> admit(const Address& peer, bool is_owner) const;
  /// Whether a connection that earns nothing may still bring a request that does.
  bool takes_token() const { return !token_.empty(); }
  /// Whether it must know which user is at the other end.
  bool needs_owners() const { return !takes_token() && !is_public_; }
  /// Judges a request by its header, and removes the token from its target.
  Verdict admit(Request& request, std::optional<Admission> earned) const;

 private:
  Verdict judge(Request& request, std::optional<Admission> earned) const;
  bool from_foreign_page(const Headers& headers) const;

  Address address_;
  std::string host_;
  std::vector<std::string> own_names_;
  std::string token_;
  bool token_made_up_ = false;
  bool strict_ = false;
  bool is_public_ = false;
  WebAddress public_address_;
  std::vector<Network> allowed_;
};

}  // namespace shoal::http
