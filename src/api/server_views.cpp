#include "api/server_views.hpp"

#include <algorithm>

#include "api/log.hpp"
#include "api/replies.hpp"
#include "api/shapes.hpp"
#include "api/tree.hpp"
#include "campaign/workspace.hpp"
#include "core/embedded_file.hpp"

namespace shoal::embedded {
std::span<const EmbeddedFile> web();
}

namespace shoal::api {

void expect_no_keys(const Json& request) {
  const campaign::Fields none(request, {});
}

std::string_view app_page() {
  return std::ranges::find(embedded::web(), "app.html", &EmbeddedFile::name)->content;
}

// It takes any query, since mail and chat programs add their own to a link.
Json send_page(Visit& visit, const Json& /*request*/) {
  http::Headers& headers = visit.response.headers;
  headers.add("Content-Type", "text/html; charset=utf-8");
  // The page holds the rest of its policy, with the hashes of its script and styles. Only a header can say
  // this.
  headers.add("Content-Security-Policy", "frame-ancestors 'none'");
  headers.add("Cross-Origin-Opener-Policy", "same-origin");
  static const std::string tag = fmt::format("{:x}", std::hash<std::string_view>{}(app_page()));
  if (is_unchanged(visit, tag)) return {};
  visit.response.body = app_page();
  compress(visit.response, visit.headers);
  return {};
}

Json send_openapi(Visit& /*visit*/, const Json& request) {
  expect_no_keys(request);
  return openapi_document();
}

Json show_revision(campaign::Workspace& workspace, const Json& request) {
  expect_no_keys(request);
  return Json::Object{{"revision", campaign::revision(workspace)}};
}

Json host_queue(campaign::Workspace& workspace, const Json& request) {
  const std::string name = campaign::Fields(request, {"name"}).required("name");
  const hosts::HostSpec host = campaign::Snapshot(workspace).catalog().host(name).spec;
  return Json::Object{{"text", hosts::queue_text(host)}};
}

Json owner_log(Visit& visit, const Json& request) {
  const std::size_t bytes =
      campaign::Fields(request, {"bytes"}).count("bytes", 1, 16 << 20).value_or(256 << 10);
  const auto file = Tree(visit.source.folder(), "").open(log_file("").string());
  return Json::Object{{"text", file ? file->tail(bytes) : ""}};
}

}  // namespace shoal::api
