#include "http/gate.hpp"

#include <algorithm>
#include <cctype>

#include "core/error.hpp"
#include "core/text.hpp"

namespace shoal::http {
namespace {

constexpr std::size_t least_token_size = 16;
constexpr std::size_t most_token_size = 256;
constexpr std::string_view foreign_refusal =
    "this port answers to its address, its own name or that of --public-url, and to no other web site";

void check_token(std::string_view token, std::string_view variable) {
  const auto fits = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '-' || letter == '_';
  };
  if (token.size() < least_token_size || token.size() > most_token_size ||
      !std::ranges::all_of(token, fits)) {
    throw InputError("{} must be {} to {} letters, digits, - or _", variable, least_token_size,
                     most_token_size);
  }
}

/// Takes as long wherever the first difference is.
bool is_same_secret(std::string_view offered, std::string_view secret) {
  if (offered.size() != secret.size()) return false;
  volatile unsigned difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference = difference | (offered[i] ^ secret[i]);
  return difference == 0;
}

}  // namespace

Gate::Gate(const Access& access)
    : host_(access.listen.empty() ? "127.0.0.1" : access.listen),
      token_(access.token),
      token_made_up_(token_.empty() && !access.is_public && (!access.listen.empty() || access.strict)),
      strict_(access.strict),
      is_public_(access.is_public) {
  if (host_.starts_with('[')) host_ = std::string(host_of(host_));
  if (std::ranges::count(host_, ':') == 1) throw InputError("--listen takes no port; give that with --port");
  address_ = Address::look_up(host_, 0).front();
  own_names_ = {"localhost", lower_case(host_)};
  if (!address_.is_loopback()) {
    const std::string name = lower_case(host_name());
    own_names_.insert(own_names_.end(), {name, name.substr(0, name.find('.'))});
    if (address_.is_wildcard()) host_ = name;
  }
  if (!access.public_url.empty()) {
    public_address_ = WebAddress::parse(access.public_url, "--public-url");
    own_names_.push_back(public_address_.host);
  }
  if (token_made_up_) token_ = new_token();
  if (takes_token()) check_token(token_, strict_ ? "SHOAL_SERVE_TOKEN" : "SHOAL_TOKEN");
  for (const std::string& network : access.allow) allowed_.emplace_back(network);
  const auto has_loopback = [](const Network& each) { return each.contains(*Address::parse("127.0.0.1")); };
  if (access.listen.empty() && !std::ranges::all_of(allowed_, has_loopback)) {
    throw InputError("--allow needs --listen, or no other machine can connect");
  }
}

std::string Gate::url(std::uint16_t port) const {
  const std::string host = host_.find(':') == host_.npos ? host_ : '[' + host_ + ']';
  const char* named = strict_ ? "/t/$SHOAL_SERVE_TOKEN" : "/t/$SHOAL_TOKEN";
  const std::string prefix = token_made_up_ ? "/t/" + token_ : takes_token() ? named : "";
  return fmt::format("http://{}:{}{}", host, port, prefix);
}

std::optional<Admission> Gate::admit(const Address& peer, bool is_owner) const {
  if (strict_) return is_public_ ? std::optional(Admission::network) : std::nullopt;
  if (is_owner) return Admission::owner;
  const auto has_peer = [&](const Network& network) { return network.contains(peer); };
  return std::ranges::any_of(allowed_, has_peer) ? std::optional(Admission::network) : std::nullopt;
}

Gate::Verdict Gate::admit(Request& request, std::optional<Admission> earned) const {
  if (!strict_) return judge(request, earned);
  const std::string asked = request.target;
  // A proxy may pass its prefix on, or take it off.
  if (const std::string& prefix = public_address_.prefix; asked == prefix || asked.starts_with(prefix + '/'))
    request.target = asked == prefix ? "/" : asked.substr(prefix.size());
  Verdict verdict = judge(request, earned);
  if (verdict.admission && request.target == "/" && !asked.ends_with('/'))
    verdict.moved_to = "./" + asked.substr(asked.rfind('/') + 1) + '/';
  return verdict;
}

Gate::Verdict Gate::judge(Request& request, std::optional<Admission> earned) const {
  // Even the owner is told of a wrong token, since the URL may be meant for an earlier server on this port.
  const auto by_token = [&](std::string_view offered) -> Verdict {
    if (!is_same_secret(offered, token_)) return {.refusal = "the token is wrong"};
    if (strict_ && from_foreign_page(request.headers)) return {.refusal = foreign_refusal};
    return {earned == Admission::owner ? Admission::owner : Admission::token};
  };
  if (request.target.starts_with("/t/")) {
    const std::size_t end = std::min(request.target.find('/', 3), request.target.size());
    const std::string offered = request.target.substr(3, end - 3);
    request.target.replace(0, end, end == request.target.size() ? "/" : "");
    if (takes_token()) return by_token(offered);
  }
  constexpr std::string_view scheme = "Bearer ";
  const std::string_view stated = takes_token() ? request.headers.find("Authorization").value_or("") : "";
  if (stated.starts_with(scheme)) return by_token(stated.substr(scheme.size()));
  if (!earned) return {.refusal = "this port needs a token: use the URL that shoal printed when it started"};
  if (from_foreign_page(request.headers)) {
    if (strict_) return {.refusal = foreign_refusal};
    return {.refusal =
                "without a token, this port answers to its address or its own name, and to no web site"};
  }
  return {earned};
}

/// A page from elsewhere that makes a browser send a request gives itself away by its Origin or, if it has
/// pointed its own name at this machine, by the Host.
bool Gate::from_foreign_page(const Headers& headers) const {
  const std::string_view authority = headers.find("Host").value_or("localhost");
  const auto is_own = [&](std::string_view named) {
    const std::string host = lower_case(host_of(named));
    return std::ranges::find(own_names_, host) != own_names_.end() || Address::parse(host);
  };
  if (!is_own(authority)) return true;
  // A proxy that rewrites the Host tells there what the browser asked for.
  const auto forwarded = strict_ ? headers.find("X-Forwarded-Host") : std::nullopt;
  if (forwarded && !is_own(forwarded->substr(0, forwarded->find(',')))) return true;
  const auto origin = headers.find("Origin");
  return origin && *origin != std::string("http://").append(authority) &&
         (origin->empty() || *origin != public_address_.origin);
}

}  // namespace shoal::http
