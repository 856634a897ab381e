#include "campaign/definition_views.hpp"

#include <algorithm>

namespace shoal::campaign {
namespace {

bool is_executable(Definition kind) {
  return kind == Definition::simulator || kind == Definition::analyzer;
}

Json versions_of(const View& view, const Executable& executable) {
  std::map<std::string, std::int64_t, std::less<>> counts;
  auto& row = view.database().query("SELECT version FROM jobs WHERE executable = ? AND status IN (?, ?)",
                                    {executable.key, number(Status::finished), number(Status::failed)});
  while (row.step()) {
    auto found = counts.find(row.text(0));
    if (found == counts.end()) found = counts.emplace(row.text(0), 0).first;
    ++found->second;
  }
  Json::Array versions;
  for (const auto& [version, count] : counts) {
    versions.emplace_back(Json::Object{{"version", text_or_null(version)}, {"count", count}});
  }
  return versions;
}

}  // namespace

const Record& find_definition(const Catalog& catalog, Definition kind, const Fields& request) {
  if (kind == Definition::simulator) return catalog.simulator(request.required("name"));
  if (kind == Definition::analyzer)
    return catalog.analyzer(request.required("name"), request.text("simulator"));
  if (kind == Definition::host) return catalog.host(request.required("name"));
  return catalog.group(request.required("name"));
}

Json::Object definition_of(Definition kind, const Record& record) {
  if (is_executable(kind)) return to_json(static_cast<const Executable&>(record));
  if (kind == Definition::host) return to_json(static_cast<const Host&>(record));
  return to_json(static_cast<const Group&>(record));
}

Json::Object describe_definition(const View& view, Definition kind, const Record& record) {
  Json::Object shown = definition_of(kind, record);
  shown.insert(shown.begin(), {"id", record.id.text()});
  shown.insert(shown.end(),
               {{"created_at", time_text(record.created_at)}, {"updated_at", time_text(record.updated_at)}});
  if (!is_executable(kind)) return shown;
  const auto& executable = static_cast<const Executable&>(record);
  shown.emplace_back("counts", view.counts(executable).to_json());
  if (executable.is_analyzer()) return shown;
  shown.insert(shown.end(), {{"sets", view.set_count(executable)},
                             {"directory", (view.workspace().results() / executable.folder).string()}});
  return shown;
}

Json list_definitions(Workspace& workspace, Definition kind, const Json& request) {
  const Fields fields(request, {"simulator"});
  const Snapshot view(workspace);
  const Catalog& catalog = view.catalog();
  Json::Array items;
  const auto add = [&](const Record& record) { items.emplace_back(describe_definition(view, kind, record)); };
  if (kind == Definition::simulator) std::ranges::for_each(catalog.simulators, add);
  if (kind == Definition::host) std::ranges::for_each(catalog.hosts, add);
  if (kind == Definition::group) std::ranges::for_each(catalog.groups, add);
  if (kind == Definition::analyzer && !fields.has("simulator")) std::ranges::for_each(catalog.analyzers, add);
  if (kind == Definition::analyzer && fields.has("simulator")) {
    for (const Executable* own : catalog.analyzers_of(catalog.simulator(fields.required("simulator"))))
      add(*own);
  }
  return Json::Object{{"items", items}};
}

Json show_definition(Workspace& workspace, Definition kind, const Json& request) {
  const Fields fields(request, {"name", "simulator", "versions"});
  const Snapshot view(workspace);
  const Record& record = find_definition(view.catalog(), kind, fields);
  Json::Object shown = describe_definition(view, kind, record);
  if (is_executable(kind) && fields.flag("versions", true)) {
    shown.emplace_back("versions", versions_of(view, static_cast<const Executable&>(record)));
  }
  return shown;
}

Json check_host(Workspace& workspace, const Json& request) {
  const hosts::HostSpec spec =
      Snapshot(workspace).catalog().host(Fields(request, {"name"}).required("name")).spec;
  Json::Array findings;
  bool is_fine = true;
  for (const hosts::Finding& finding : hosts::check_host(spec)) {
    is_fine &= !finding.is_fault;
    findings.emplace_back(Json::Object{
        {"subject", finding.subject}, {"fault", finding.is_fault}, {"message", finding.message}});
  }
  return Json::Object{{"ok", is_fine}, {"findings", findings}};
}

}  // namespace shoal::campaign
