#include "api/sharing.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>

#include "api/onlooker.hpp"
#include "api/service.hpp"
#include "campaign/fields.hpp"
#include "core/interrupt.hpp"
#include "core/printable.hpp"
#include "core/terminal.hpp"
#include "http/url.hpp"

namespace shoal::api {
namespace {

/// A scheduler's options can name programs, and a site's xsub pastes values into a script unquoted.
void check_host_parameter(const std::string& key, const std::string& value) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) ||
           std::string_view("_.:,-").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (key == "options" && !value.empty())
    throw Forbidden("the host parameter options can run commands, so only the owner may set it");
  if (value.starts_with('-') || !std::ranges::all_of(value, is_plain)) {
    throw Forbidden(
        "only the owner may set the host parameter {:.60} to more than letters, digits and _ . : , -", key);
  }
}

/// With groups, counts, repeated repeats or many anchors, a few bytes cost glibc's regcomp all memory.
void check_pattern(std::string_view pattern) {
  const auto is_among = [&](std::size_t i, std::string_view letters) {
    return i < pattern.size() && letters.find(pattern[i]) != letters.npos;
  };
  bool is_cheap = pattern.size() <= 200;
  int anchors = 0;
  for (std::size_t i = 0; is_cheap && i < pattern.size(); ++i) {
    if (is_among(i, "^$")) ++anchors;
    const bool repeats_twice = is_among(i, "*+?") && is_among(i + 1, "*+?");
    is_cheap =
        pattern[i] == '\\' ? is_among(++i, R"(.*+?^$|()[]{}\/-)") : !is_among(i, "({") && !repeats_twice;
  }
  if (!is_cheap || anchors > 8) {
    throw InputError(
        "through a shared URL, a pattern may have 200 bytes, with no ( ) or {{ }} and a \\ only before a "
        "sign");
  }
}

}  // namespace

void check_route(const Route& route, Privilege privilege, const http::Headers& headers) {
  if (route.privilege > privilege) {
    throw Forbidden("{}", privilege == Privilege::read
                              ? "this server is read-only"
                              : "this URL allows runs and analyses, but not what only the owner may do");
  }
  // Browsers send no Origin for a link or an image. A simulator's page counts as another site, and needs its
  // neighbouring files.
  const auto site = headers.find("Sec-Fetch-Site");
  const bool is_link = headers.find("Sec-Fetch-Dest") == "document" && route.privilege == Privilege::read;
  if ((site == "cross-site" || site == "same-site") && !is_link && !route.path.ends_with("{path}"))
    throw Forbidden("this server answers no other web site");
}

void check_request(const Route& route, Privilege privilege, const Json& request) {
  if (privilege == Privilege::manage) return;
  if (const Json* given = request.find("host_parameters"); given && !given->is_null()) {
    for (const auto& [key, value] : given->object()) check_host_parameter(key, campaign::text_of(value));
  }
  if (const Json* where = request.find("where")) {
    for (const Json& condition : where->is_array() ? where->array() : Json::Array{*where}) {
      // A key may hold signs too, so any ~ may be the one.
      const std::string text = campaign::text_of(condition);
      for (std::size_t at = text.find('~'); at != text.npos; at = text.find('~', at + 1))
        check_pattern(std::string_view(text).substr(at + 1));
    }
  }
  // A table passes through no veil.
  if (const Json* asked = request.find("provenance"); asked && route.stream && privilege == Privilege::read) {
    const Json alone = Json::Object{{"provenance", *asked}};
    if (campaign::Fields(alone, {"provenance"}).flag("provenance"))
      throw Forbidden("a read-only server shows no provenance, which names machines and errors");
  }
}

void announce(const std::filesystem::path& workspace, const Offer& offer, const std::string& url) {
  constexpr std::array levels{" read-only", " for runs only", ""};
  print_note(fmt::format("Serving {}{} at {}/", printable_line(workspace.string()),
                         levels.at(static_cast<std::size_t>(offer.privilege)), url));
  if (offer.public_url.empty()) return;
  const http::WebAddress outer = http::WebAddress::parse(offer.public_url, "--public-url");
  const std::size_t path = std::min(url.find('/', std::string_view("http://").size()), url.size());
  print_note(fmt::format("Through the proxy: {}{}{}/", outer.origin, outer.prefix, url.substr(path)));
}

void serve_read_only(const std::filesystem::path& workspace, const Offer& offer) {
  http::Loop loop;
  std::optional<Service> service;
  const http::Listener listener(
      loop, offer.port, [&](const auto& exchange) { service->handle(exchange); }, offer.access());
  catch_interrupts();
  std::signal(SIGPIPE, SIG_IGN);
  Onlooker source(workspace);
  source.call("status", {});  // What is wrong with the workspace shows now.
  service.emplace(loop, source, Privilege::read, false);
  announce(workspace, offer, listener.url());
  try {
    loop.run_interruptibly();
  } catch (const Interrupted&) {
    service->leave();
    loop.run();
  }
  service.reset();
}

}  // namespace shoal::api
