#include "api/replies.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include "http/url.hpp"

namespace shoal::api {

void add_caution(http::Headers& headers) {
  for (const auto& [name, value] :
       {std::pair("Cache-Control", "no-store"),
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"}}) {
    if (!headers.find(name)) headers.add(name, value);
  }
}

bool takes_gzip(const http::Headers& request) {
  const std::string_view taken = request.find("Accept-Encoding").value_or("");
  return taken.find("gzip") != taken.npos && taken.find("gzip;") == taken.npos;
}

void compress(http::Response& response, const http::Headers& request) {
  constexpr std::size_t least_bytes = 16 << 10, most_bytes = 1 << 30;
  if (response.body.size() < least_bytes || response.body.size() > most_bytes || !takes_gzip(request)) return;
  constexpr int gzip_window = 15 + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) != Z_OK) return;
  std::string packed(deflateBound(&stream, response.body.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(response.body.data());
  stream.avail_in = response.body.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  if (deflate(&stream, Z_FINISH) == Z_STREAM_END) {
    response.body = packed.substr(0, stream.total_out);
    response.headers.add("Content-Encoding", "gzip");
    response.headers.add("Vary", "Accept-Encoding");
  }
  deflateEnd(&stream);
}

bool is_unchanged(Visit& visit, std::string_view tag) {
  const std::string quoted = fmt::format("\"{}\"", tag);
  visit.response.headers.add("ETag", quoted);
  visit.response.headers.add("Cache-Control", "private, no-cache");
  if (!visit.headers.find("If-None-Match").value_or("").ends_with(quoted)) return false;
  visit.response.status = 304;
  return true;
}

void offer_download(Visit& visit, std::string_view name) {
  visit.response.headers.add("Content-Disposition",
                             "attachment; filename*=UTF-8''" + http::percent_encoded(name));
}

}  // namespace shoal::api
