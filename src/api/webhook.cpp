#include "api/webhook.hpp"

#include <curl/curl.h>

#include <cstdlib>
#include <memory>

namespace shoal::api {
namespace {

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
  // For a site's own certificates. Only curl's command line reads this by itself.
  if (const char* trusted = std::getenv("SSL_CERT_FILE"))
    curl_easy_setopt(call.get(), CURLOPT_CAINFO, trusted);
  if (const CURLcode fault = curl_easy_perform(call.get()); fault != CURLE_OK)
    throw Error("cannot reach the webhook: {}", curl_easy_strerror(fault));
  long status = 0;
  curl_easy_getinfo(call.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 != 2) throw Error("the webhook answered with status {}", status);
}

}  // namespace shoal::api
