// The static export. web/src/app/export reads it, and computes the lists and the plots' data.
#include <algorithm>
#include <array>
#include <fstream>

#include "api/copies.hpp"
#include "api/files.hpp"
#include "api/mirror.hpp"
#include "api/server_views.hpp"
#include "api/shapes.hpp"
#include "campaign/workspace.hpp"
#include "core/text.hpp"
#include "hosts/base64.hpp"

namespace shoal::api {
namespace {

namespace fs = std::filesystem;
using Object = Json::Object;

constexpr std::int64_t most_records = 100'000;  // A browser loads them all, at about 1 kB each.
constexpr std::size_t most_svg_bytes = 64 << 20;

/// A web server goes by a file's name, and might run a simulator's .php or obey its .htaccess. So the name is
/// the path's FNV-1a hash, and all but pictures are text.
std::string stored_name(const std::string& path) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char letter : path) hash = (hash ^ letter) * 0x100000001b3;
  const std::string name = lower_case(path);
  for (const char* ending : {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".avif", ".svg"}) {
    if (name.ends_with(ending)) return fmt::format("{:x}{}", hash, ending);
  }
  return fmt::format("{:x}.txt", hash);
}

/// Of the first <svg> tag, if that is a plain length or list of numbers.
std::string svg_attribute(std::string_view svg, std::string_view name) {
  std::string tag(svg.substr(std::min(svg.find("<svg"), svg.size()), 4000));
  tag = tag.substr(0, tag.find('>'));
  std::ranges::replace(tag, '\'', '"');
  std::ranges::replace_if(tag, [](unsigned char letter) { return letter < ' ' || letter == ','; }, ' ');
  const std::size_t start = tag.find(fmt::format(" {}=\"", name));
  std::string value = start == tag.npos ? "" : tag.substr(start + name.size() + 3);
  value = value.substr(0, value.find('"'));
  return value.find_first_not_of("0123456789.-+% ceimnptx") == value.npos ? value : "";
}

/// No header sandboxes an SVG there. As an image within another of the same size, it runs no script.
std::string inert_svg(std::string_view svg) {
  std::string size;
  for (const char* name : {"width", "height"}) {
    if (const std::string value = svg_attribute(svg, name); !value.empty())
      size += fmt::format(" {}=\"{}\"", name, value);
  }
  const std::string box = svg_attribute(svg, "viewBox");
  if (const auto numbers = split(box, ' '); numbers.size() == 4)
    size += fmt::format(" viewBox=\"0 0 {} {}\"", numbers[2], numbers[3]);
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg"{}><image width="100%" height="100%" )"
                     R"(href="data:image/svg+xml;base64,{}"/></svg>)",
                     size, hosts::to_base64(svg));
}

class Exporter {
 public:
  Exporter(Source& source, Mirror& mirror) : source_(source), mirror_(mirror) {}

  Json shown(std::string_view route, Object request = {}) {
    return veiled(route_named(route), source_.call(route, std::move(request)), Privilege::read);
  }

  /// All pages of a list. The files of jobs go out meanwhile.
  Json::Array all(std::string_view route, const Object& selection) {
    Json::Array items;
    for (Json after; items.empty() || !after.is_null();) {
      Object request = selection;
      request.insert(request.end(), {{"limit", 5000}, {"after", after}});
      const Json page = source_.call(route, std::move(request));
      for (const Json& item : page.at("items").array()) {
        if (item.find("status")) add_files(item);
      }
      const Json safe = veiled(route_named(route), page, Privilege::read);
      items.insert(items.end(), safe.at("items").array().begin(), safe.at("items").array().end());
      after = page.at("next");
      if (items.empty()) break;
    }
    return items;
  }

  /// A simulator's or an analyzer's.
  Object part(const char* kind, const Json& listed) {
    const bool is_analyzer = listed.find("simulator") != nullptr;
    Object selection{{"simulator", listed.at(is_analyzer ? "simulator" : "name")}};
    if (is_analyzer) selection.emplace_back("analyzer", listed.at("name"));
    Json::Array jobs = all(is_analyzer ? "list_analyses" : "list_runs", selection);
    jobs_ += jobs.size();
    mirror_.put(fmt::format("tables/{}.csv", listed.at("id").string()), [&](const fs::path& draft) {
      std::ofstream table(draft, std::ios::binary);
      source_.perform(route_named("results"), selection, [&](std::string_view piece) { table << piece; });
      if (!table.flush()) throw Error("cannot write in {}", mirror_.folder().string());
    });
    Object part{{"record", shown(fmt::format("show_{}", kind), {{"name", listed.at("id")}})},
                {"columns", shown("list_columns", selection)}};
    part.emplace_back("jobs", std::move(jobs));
    if (is_analyzer) return part;
    part.emplace_back("filters", shown("list_filters", selection));
    part.emplace_back("sets", all("list_sets", selection));  // After the runs, so that each has its set.
    return part;
  }

  std::size_t jobs() const { return jobs_; }

 private:
  void add_files(const Json& job) {
    const fs::path folder = fs::path("files") / job.at("id").string();
    Json::Array items;
    const auto add = [&](const std::string& path, const OpenFile* file) {
      const std::string name = stored_name(path);
      if (file && name.ends_with(".svg")) {
        if (file->size() > most_svg_bytes) return true;
        mirror_.write(folder / name, inert_svg(file->tail(most_svg_bytes)));
      } else if (file) {
        mirror_.copy(folder / name, *file);
      }
      items.emplace_back(Object{{"path", path}, {"size", file ? file->size() : 0}, {"directory", !file}});
      return true;
    };
    Tree(source_.folder() / campaign::Workspace::results_name, place_of(job), is_private_file).walk(add);
    mirror_.write(folder / "index.json", Json(Object{{"items", items}, {"next", Json()}}).dump());
  }

  Source& source_;
  Mirror& mirror_;
  std::size_t jobs_ = 0;
};

}  // namespace

Json export_site(Visit& visit, const Json& request) {
  const campaign::Fields fields(request, {"to", "simulator"});
  const Object chosen{{"simulator", fields.text("simulator").empty() ? Json() : fields.text("simulator")}};
  const bool is_whole = chosen[0].second.is_null();
  const Json status = veiled(route_named("status"), visit.source.call("status", chosen), Privilege::read);
  std::int64_t records = status.at("total").integer() + status.at("analyses").at("total").integer();
  for (const Json& simulator : status.at("simulators").array())
    records = std::max(records, simulator.at("sets").integer());
  if (records > most_records) {
    throw InputError("an export holds up to {} jobs or sets, not {}: name a simulator, or use `shoal sync`",
                     most_records, records);
  }
  Mirror mirror(*visit.source.workspace(), fields.required("to"), "an export");
  Exporter exporter(visit.source, mirror);

  Json::Array simulators, analyzers;
  for (const Json& counted : status.at("simulators").array()) {
    const Json own = exporter.shown("list_analyzers", {{"simulator", counted.at("name")}});
    for (const Json& analyzer : own.at("items").array())
      analyzers.emplace_back(exporter.part("analyzer", analyzer));
    simulators.emplace_back(exporter.part(
        "simulator", exporter.shown("show_simulator", {{"name", counted.at("name")}, {"versions", false}})));
  }
  const Json none = Object{{"items", Json::Array{}}, {"next", Json()}};
  const Json activities = is_whole ? exporter.shown("list_activities") : none;
  for (const Json& activity : activities.at("items").array()) {
    mirror.write(
        fmt::format("activities/{}.json", activity.at("id").string()),
        exporter.shown("show_activity", {{"id", activity.at("id")}}).dump(Json::NonFinite::as_words));
  }
  Object data{{"replies", Object{{"status", status},
                                 {"hosts", exporter.shown("list_hosts")},
                                 {"groups", exporter.shown("list_groups")},
                                 {"activities", activities},
                                 {"notifications", none}}}};
  data.emplace_back("simulators", std::move(simulators));
  data.emplace_back("analyzers", std::move(analyzers));
  mirror.write("data.json", Json(std::move(data)).dump(Json::NonFinite::as_words));
  std::string page(app_page());
  constexpr std::string_view head = "<head>";
  mirror.write("index.html", page.insert(page.find(head) + head.size(), R"(<meta name="shoal-export">)"));
  return mirror.finish(exporter.jobs());
}

}  // namespace shoal::api
