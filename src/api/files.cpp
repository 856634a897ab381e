#include "api/files.hpp"

#include <algorithm>
#include <array>

#include "api/archive.hpp"
#include "api/replies.hpp"
#include "campaign/workspace.hpp"
#include "core/text.hpp"
#include "http/url.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;
using campaign::Fields;

/// No script runs, since one could read the token in its own URL and navigate away with it. The origin is
/// opaque, so the page is a stranger to the API, and it loads nothing from elsewhere.
constexpr std::string_view sandbox =
    "sandbox; default-src 'none'; img-src 'self' data:; media-src 'self' data:; font-src data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

Tree tree_at(const Visit& visit, std::string_view place) {
  return {visit.source.folder() / campaign::Workspace::results_name, place,
          visit.privilege == Privilege::read ? is_private_file : nullptr};
}

Json job_in(Visit& visit, const Fields& fields) {
  return visit.source.call("show_run", {{"id", fields.required("id")}});
}

/// Whether the job is out, and only its host has its output.
bool works_elsewhere(campaign::Workspace& workspace, const Json& job) {
  if (job.at("status") != "submitted" && job.at("status") != "running") return false;
  return std::ranges::none_of(campaign::Snapshot(workspace).catalog().hosts, [&](const campaign::Host& host) {
    return job.at("host") == host.name && host.spec.work_dir.empty();
  });
}

/// Empty for what a browser should only save. That includes PDF, whose scripts no policy binds.
std::string_view media_type(const fs::path& path) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> types{
      {{" .png ", "image/png"},
       {" .jpg .jpeg ", "image/jpeg"},
       {" .gif ", "image/gif"},
       {" .bmp ", "image/bmp"},
       {" .webp ", "image/webp"},
       {" .avif ", "image/avif"},
       {" .svg ", "image/svg+xml"},
       {" .mp4 ", "video/mp4"},
       {" .webm ", "video/webm"},
       {" .html .htm ", "text/html; charset=utf-8"},
       {" .css ", "text/css"},
       {" .json ", "application/json"},
       {" .txt .log .out .err .dat .csv .tsv .md .toml .yaml .yml .ini .xml .sh .py ",
        "text/plain; charset=utf-8"}}};
  const std::string ending = ' ' + lower_case(path.extension().string()) + ' ';
  const auto found = std::ranges::find_if(
      types, [&](const auto& type) { return type.first.find(ending) != std::string::npos; });
  return found == types.end() ? "" : found->second;
}

void start_archive(Visit& visit, const std::string& name) {
  visit.response.headers.add("Content-Type", "application/gzip");
  offer_download(visit, name + ".tar.gz");
}

}  // namespace

std::optional<std::pair<std::int64_t, std::int64_t>> range_in(std::string_view header, std::int64_t size) {
  constexpr std::string_view unit = "bytes=";
  const std::size_t dash = header.find('-');
  if (!header.starts_with(unit) || dash == header.npos) return std::nullopt;
  const auto first = campaign::integer_in(header.substr(unit.size(), dash - unit.size()));
  const auto last = header.ends_with('-') ? size - 1 : campaign::integer_in(header.substr(dash + 1));
  if (dash == unit.size() && !header.ends_with('-') && last > 0 && size > 0)
    return std::pair(size - std::min(*last, size), std::min(*last, size));
  if (!first || !last || *first >= size || *last < *first) return std::nullopt;
  return std::pair(*first, std::min(*last, size - 1) - *first + 1);
}

bool is_private_file(std::string_view name) {
  return name == "_preprocess.sh" || name == "_lpreprocess.sh" || name == "_status.json" ||
         name == "_stderr.txt";
}

std::string place_of(const Json& record) {
  const std::string& directory = record.at("directory").string();
  const std::size_t set = directory.rfind('/' + record.at(record.find("set_id") ? "set_id" : "id").string());
  return directory.substr(directory.rfind('/', set - 1) + 1);
}

Json job_log(Visit& visit, const Json& request) {
  const Fields fields(request, {"id", "bytes"});
  const std::size_t bytes = fields.count("bytes", 1, 64 << 20).value_or(1 << 20);
  const Json job = job_in(visit, fields);
  if (campaign::Workspace* owned = visit.source.workspace(); owned && works_elsewhere(*owned, job))
    return campaign::job_log(*owned, request);
  const Tree tree = tree_at(visit, place_of(job));
  const auto tail = [&](std::string_view name) {
    const auto file = tree.open(name);
    return file ? file->tail(visit.privilege == Privilege::read ? std::min<std::size_t>(bytes, 1 << 20)
                                                                : bytes)
                : "";
  };
  return Json::Object{{"stdout", tail("_stdout.txt")}, {"stderr", tail("_stderr.txt")}};
}

Json list_files(Visit& visit, const Json& request) {
  const Fields fields(request, {"id", "limit", "after"});
  const std::size_t limit = fields.count("limit", 1, 10'000).value_or(1000);
  Json::Array items;
  Json next;
  const auto add = [&](const std::string& path, const OpenFile* file) {
    if (items.size() == limit) {
      next = http::percent_encoded(items.back().at("path").string());  // A name need not be UTF-8.
      return false;
    }
    items.emplace_back(Json::Object{{"path", path}, {"size", file ? file->size() : 0}, {"directory", !file}});
    return true;
  };
  tree_at(visit, place_of(job_in(visit, fields))).walk(add, http::percent_decoded(fields.text("after")));
  return Json::Object{{"items", std::move(items)}, {"next", next}};
}

Json send_file(Visit& visit, const Json& request) {
  const Fields fields(request, {"id", "path", "download"});
  const fs::path path = fields.required("path");
  const auto file = tree_at(visit, place_of(job_in(visit, fields))).open(path.string());
  if (!file) throw campaign::NotFound("the job has no file {:.200}", path.string());
  const std::string_view type = media_type(path);
  http::Headers& headers = visit.response.headers;
  headers.add("Content-Type", type.empty() ? "application/octet-stream" : type);
  headers.add("Content-Security-Policy", sandbox);
  headers.add("Cross-Origin-Resource-Policy", "cross-origin");  // A sandboxed page shows its neighbours.
  headers.add("Accept-Ranges", "bytes");
  if (type.empty() || fields.flag("download")) offer_download(visit, path.filename().string());
  const timespec changed = file->facts.st_mtim;
  if (is_unchanged(visit, fmt::format("{:x}-{:x}-{:x}", file->size(), changed.tv_sec, changed.tv_nsec)))
    return {};

  const auto condition = visit.headers.find("If-Range");
  const bool may_resume = !condition || condition == headers.find("ETag");
  const auto range =
      range_in(may_resume ? visit.headers.find("Range").value_or("") : "", file->facts.st_size);
  const auto [first, length] = range.value_or(std::pair<std::int64_t, std::int64_t>(0, file->facts.st_size));
  if (range) {
    visit.response.status = 206;
    headers.add("Content-Range", fmt::format("bytes {}-{}/{}", first, first + length - 1, file->size()));
  }
  if (length == 0) return {};
  headers.add("Content-Length", std::to_string(length));
  file->copy(first, length, visit.write);
  return {};
}

Json send_job_archive(Visit& visit, const Json& request) {
  const Json job = job_in(visit, Fields(request, {"id"}));
  const std::string& name = job.at("id").string();
  start_archive(visit, name);
  Archive archive(visit.write);
  archive.add(name, nullptr);
  tree_at(visit, place_of(job)).walk([&](const std::string& path, const OpenFile* file) {
    archive.add(name + '/' + path, file);
    return true;
  });
  archive.finish();
  return {};
}

Json send_set_archive(Visit& visit, const Json& request) {
  const Fields fields(request, {"id", "file"});
  const fs::path wanted = fields.required("file");
  const Json set = visit.source.call("show_set", {{"id", fields.required("id")}});
  const std::string& name = set.at("id").string();
  start_archive(visit, name);
  Archive archive(visit.write);
  bool has_any = false;
  for (const Json& run : set.at("runs").array()) {
    const auto file = tree_at(visit, place_of(set) + '/' + run.string()).open(wanted.string());
    if (file) archive.add(fs::path(name) / run.string() / wanted.filename(), &*file);
    has_any |= file.has_value();
  }
  if (!has_any) throw campaign::NotFound("no run of the set has a file {:.200}", wanted.string());
  archive.finish();
  return {};
}

}  // namespace shoal::api
