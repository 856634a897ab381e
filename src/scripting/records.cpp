#include "scripting/records.hpp"

#include <algorithm>
#include <array>

#include "core/json_parts.hpp"
#include "scripting/operations.hpp"

namespace shoal::scripting {
namespace {

using campaign::Catalog;

constexpr std::array<std::string_view, 7> kind_names{"simulators", "analyzers", "hosts",   "groups",
                                                     "sets",       "runs",      "analyses"};

const Json* find(const Json::Object& record, std::string_view key) {
  const auto found =
      std::ranges::find(record, key, [](const auto& member) -> std::string_view { return member.first; });
  return found == record.end() ? nullptr : &found->second;
}

/// Null if none has that name.
Json id_among(const auto& records, const Json& name) {
  const auto found = std::ranges::find(records, campaign::text_of(name), &campaign::Record::name);
  return found == records.end() ? Json() : Json(found->id.text());
}

Json host_ids(const Catalog& catalog, const Json& names) {
  Json::Array ids;
  for (const Json& name : names.array()) ids.push_back(id_among(catalog.hosts, name));
  return ids;
}

/// The default of each definition, unless `chosen` has another value.
Json defaults_of(const Json& definitions, const Json& chosen = {}) {
  Json::Object defaults;
  for (const Json& definition : definitions.array()) {
    const std::string& key = definition.at("key").string();
    defaults.emplace_back(key, chosen.find(key) ? chosen.at(key) : definition.at("default"));
  }
  return defaults;
}

Json::Object fields_of_definition(const Catalog& catalog, Kind kind, const Json& record) {
  if (kind == Kind::groups) return {{"host_ids", host_ids(catalog, record.at("hosts"))}};
  if (kind == Kind::hosts) {
    return {{"default_host_parameters",
             defaults_of(record.at("host_parameter_definitions"), record.at("host_parameters"))}};
  }
  Json::Object fields{{"default_parameters", defaults_of(record.at("parameter_definitions"))},
                      {"executable_on_ids", host_ids(catalog, record.at("executable_on"))}};
  if (kind == Kind::analyzers) {
    fields.insert(fields.end(),
                  {{"simulator_id", id_among(catalog.simulators, record.at("simulator"))},
                   {"auto_run_submitted_to_id", id_among(catalog.hosts, record.at("auto_run_host"))},
                   {"auto_run_host_group_id", id_among(catalog.groups, record.at("auto_run_host"))}});
  }
  return fields;
}

Json::Object fields_of_job(const Catalog& catalog, const Json::Object& job) {
  const auto at = [&](std::string_view key) -> const Json& { return *find(job, key); };
  Json updated_at;
  for (const char* time : {"created_at", "submitted_at", "started_at", "included_at"}) {
    if (!at(time).is_null()) updated_at = at(time);
  }
  Json::Object fields{{"parameter_set_id", at("set_id")},
                      {"submitted_to_id", id_among(catalog.hosts, at("host"))},
                      {"host_group_id", id_among(catalog.groups, at("host"))},
                      {"error_messages", at("error")},
                      {"updated_at", updated_at}};
  for (const char* count : {"mpi_procs", "omp_threads"}) {
    if (at(count).is_null()) fields.emplace_back(count, 1);
  }
  if (!find(job, "analyzer")) {
    fields.emplace_back("simulator_version", at("version"));
    return fields;
  }
  const bool is_of_set = at("run_id").is_null();
  const campaign::Executable& analyzer = catalog.analyzer(at("analyzer").string(), at("simulator").string());
  fields.insert(fields.end(), {{"analyzer_id", analyzer.id.text()},
                               {"analyzer_version", at("version")},
                               {"analyzable_type", is_of_set ? "ParameterSet" : "Run"},
                               {"analyzable_id", at(is_of_set ? "set_id" : "run_id")},
                               {"parameters", at("analysis_parameters")}});
  return fields;
}

}  // namespace

Kind kind_in(const campaign::Fields& request) {
  return static_cast<Kind>(campaign::place_among("kind", request.required("kind"), kind_names));
}

Json RecordReader::load(const std::string& id, const std::string& simulator) {
  const Catalog& catalog = view_.catalog();
  if (kind_ < Kind::sets) {
    const Json record =
        campaign::show_definition(view_.workspace(), static_cast<campaign::Definition>(kind_),
                                  Json::Object{{"name", id}, {"simulator", simulator}, {"versions", false}});
    return with_members(record.object(), fields_of_definition(catalog, kind_, record));
  }
  Json::Object record = kind_ == Kind::sets
                            ? campaign::show_set(view_.workspace(), Json::Object{{"id", id}}).object()
                            : jobs_.describe(campaign::Id::parse(id));
  if (kind_ != Kind::sets && (find(record, "analyzer") != nullptr) != (kind_ == Kind::analyses)) {
    throw campaign::NotFound("none of the {} has the id {}", kind_names.at(static_cast<std::size_t>(kind_)),
                             id);
  }
  Json::Object fields = kind_ == Kind::sets ? Json::Object{{"updated_at", *find(record, "created_at")}}
                                            : fields_of_job(catalog, record);
  fields.emplace_back("v", *find(record, "parameters"));
  fields.emplace_back("simulator_id", id_among(catalog.simulators, *find(record, "simulator")));
  return with_members(std::move(record), fields);
}

Json show_record(campaign::Workspace& workspace, const Json& request) {
  const campaign::Fields fields(request, {"kind", "id", "simulator"});
  const campaign::Snapshot view(workspace);
  return RecordReader(view, kind_in(fields)).load(fields.required("id"), fields.text("simulator"));
}

}  // namespace shoal::scripting
