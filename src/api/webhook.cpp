#include "api/webhook.hpp"

#include <curl/curl.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "core/on_demand.hpp"

namespace shoal::api {
namespace {

constexpr OnDemandLibrary libcurl{SHOAL_CURL_SONAME, "post to a webhook"};
SHOAL_ON_DEMAND(libcurl, curl_easy_cleanup);
SHOAL_ON_DEMAND(libcurl, curl_easy_getinfo);
SHOAL_ON_DEMAND(libcurl, curl_easy_init);
SHOAL_ON_DEMAND(libcurl, curl_easy_perform);
SHOAL_ON_DEMAND(libcurl, curl_easy_setopt);
SHOAL_ON_DEMAND(libcurl, curl_easy_strerror);
SHOAL_ON_DEMAND(libcurl, curl_global_init);
SHOAL_ON_DEMAND(libcurl, curl_slist_append);
SHOAL_ON_DEMAND(libcurl, curl_slist_free_all);
SHOAL_ON_DEMAND(libcurl, curl_version_info);

constexpr long patience_seconds = 8;

/// Slack reads <...> as a link or a mention.
std::string escaped(std::string_view text) {
  std::string plain;
  for (const char letter : text)
    plain += letter == '&'   ? "&amp;"
             : letter == '<' ? "&lt;"
             : letter == '>' ? "&gt;"
                             : std::string(1, letter);
  return plain;
}

std::string message_of(std::string base, std::span<const Notification> notifications) {
  if (!base.empty() && !base.ends_with('/')) base += '/';
  std::string text;
  for (const Notification& each : notifications) {
    text += (text.empty() ? "" : "\n") + escaped(each.text);
    if (!base.empty()) text += fmt::format(" <{}|Open>", escaped(base + each.link));
  }
  return Json(Json::Object{{"text", text}}).dump();
}

/// Null if libcurl's own file will do.
const char* trusted_certificates() {
  // For a site's own certificates. Only curl's command line reads this by itself.
  if (const char* given = std::getenv("SSL_CERT_FILE")) return given;
  // The libcurl in shoal's archive was built for another system.
  const char* own = curl_version_info(CURLVERSION_NOW)->cainfo;
  if (!own || access(own, R_OK) == 0) return nullptr;
  for (const char* file :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (access(file, R_OK) == 0) return file;
  }
  return nullptr;
}

std::size_t ignore_body(char* /*bytes*/, std::size_t size, std::size_t count, void* /*context*/) {
  return size * count;
}

}  // namespace

void post_to_webhook(const NotificationSettings& settings, std::span<const Notification> notifications) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  const std::unique_ptr<CURL, void (*)(CURL*)> call(started == CURLE_OK ? curl_easy_init() : nullptr,
                                                    curl_easy_cleanup);
  if (!call) throw Error("cannot start libcurl");
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  const std::string body = message_of(settings.public_url, notifications);
  curl_easy_setopt(call.get(), CURLOPT_URL, settings.webhook_url.c_str());
  curl_easy_setopt(call.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(call.get(), CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(call.get(), CURLOPT_WRITEFUNCTION, ignore_body);
  curl_easy_setopt(call.get(), CURLOPT_TIMEOUT, patience_seconds);
  curl_easy_setopt(call.get(), CURLOPT_NOSIGNAL, 1L);
  if (const char* trusted = trusted_certificates()) curl_easy_setopt(call.get(), CURLOPT_CAINFO, trusted);
  if (const CURLcode fault = curl_easy_perform(call.get()); fault != CURLE_OK)
    throw Error("cannot reach the webhook: {}", curl_easy_strerror(fault));
  long status = 0;
  curl_easy_getinfo(call.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 != 2) throw Error("the webhook answered with status {}", status);
}

}  // namespace shoal::api
