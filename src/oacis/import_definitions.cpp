#include <fmt/ranges.h>

#include <algorithm>

#include "core/json_parts.hpp"
#include "oacis/transfer.hpp"

namespace shoal::oacis {
namespace {

using campaign::Catalog;
using campaign::Definition;
using campaign::Executable;
using campaign::Keys;
using campaign::Record;

std::span<const Json> list_in(const Json& record, std::string_view key) {
  if (field_of(record, key).is_null()) return {};
  return campaign::within(key, [&] { return std::span(record.at(key).array()); });
}

template <class Kind>
const Kind* with_id(const std::vector<Kind>& records, const Id& id) {
  const auto found = std::ranges::find(records, id, &Record::id);
  return found == records.end() ? nullptr : &*found;
}

template <class Kind>
bool has_name(const std::vector<Kind>& records, const std::string& name) {
  return std::ranges::count(records, name, &Record::name) > 0;
}

/// OACIS lets hosts and groups have any name.
std::string plain_name(const Json& record) {
  std::string name = text_in(record, "name").value_or("unnamed").substr(0, 90);
  for (char& letter : name) {
    const bool is_mark =
        &letter != name.data() && std::string_view(".-@").find(letter) != std::string_view::npos;
    if (!is_mark && !campaign::is_plain_name({&letter, 1})) letter = '_';
  }
  return name;
}

Json parameters_in(const Json& record) {
  Json::Array definitions;
  for (const Json& given : list_in(record, "parameter_definitions")) {
    Json::Object definition = picked(given, {"key", "type", "default", "description", "options"});
    const Json& value = field_of(given, "default");
    if (field_of(given, "type") == Json("Boolean")) put(definition, "type", "Integer");
    if (field_of(given, "type") == Json("Object")) {
      if (value.is_string()) put(definition, "default", value.dump());
    } else if (value.is_bool() && field_of(given, "type") != Json("String")) {
      put(definition, "default", value.boolean() ? 1 : 0);
    }
    expect_shallow(value);
    definitions.emplace_back(std::move(definition));
  }
  return definitions;
}

class DefinitionImport {
 public:
  explicit DefinitionImport(Transfer& transfer) : transfer_(transfer), catalog_(transfer.catalog) {
    look_again();
  }

  void take_host(const Json& record, const Id& id) {
    if (keeps_place("host", with_id(catalog_.hosts, id), id)) return;
    const Json::Object definition = host_definition(record);
    const std::string name = plain_name(record);
    if (name == "localhost" && is_untouched()) {
      campaign::read_host(definition);
      campaign::remove_definition(transfer_.workspace, Definition::host, Json::Object{{"name", name}});
      look_again();
    }
    if (has_name(catalog_.hosts, name)) {
      transfer_.notes.add(
          "host", "the workspace's host of this name stands for it, with its own id and settings", name);
      keeps_place("host", &catalog_.host(name), id);
      return;
    }
    transfer_.places[id] = add(Definition::host, "host", record, definition);
    transfer_.note_other_fields(
        "host", record,
        campaign::joined({host_keys(),
                          {"name", "hostname", "user", "work_base_dir", "mounted_work_base_dir",
                           "polling_interval", "ssh_backend", "host_parameter_definitions",
                           "executable_simulator_ids", "executable_analyzer_ids", "host_group_ids"}}));
  }

  void take_group(const Json& record, const Id& id) {
    if (keeps_place("group", with_id(catalog_.groups, id), id)) return;
    transfer_.places[id] = add(Definition::group, "group", record, {{"hosts", hosts_in(record, "host_ids")}});
  }

  void take_simulator(const Json& record, const Id& id) {
    take_executable(Definition::simulator, "simulator", record,
                    executable_definition("simulator", record, {"sequential_seed"}, {}),
                    with_id(catalog_.simulators, id));
  }

  void take_analyzer(const Json& record, const Id& id) {
    const std::string simulator =
        transfer_.executable(catalog_.simulators, "simulator", id_in(record, "simulator_id")).name;
    Json::Object definition =
        executable_definition("analyzer", record, {"type", "auto_run", "files_to_copy"},
                              {"simulator_id", "auto_run_submitted_to_id", "auto_run_host_group_id"});
    put(definition, "simulator", simulator);
    if (field_of(record, "type") == Json("on_parameter_set") &&
        field_of(record, "auto_run") == Json("first_run_only")) {
      transfer_.notes.add("analyzer", "first_run_only means nothing for sets, so its auto_run is no", id);
      put(definition, "auto_run", "no");
    }
    for (const char* key : {"auto_run_host_group_id", "auto_run_submitted_to_id"}) {
      const auto place = transfer_.places.find(id_in(record, key));
      if (place == transfer_.places.end()) continue;
      if (catalog_.hosts_at(catalog_.destination(place->second).key, campaign::read_analyzer(definition))
              .empty()) {
        transfer_.notes.add("analyzer", "it may not run on its host for automatic analyses, so it has none",
                            id);
      } else {
        put(definition, "auto_run_host", place->second);
      }
    }
    take_executable(Definition::analyzer, "analyzer", record, definition, with_id(catalog_.analyzers, id));
  }

 private:
  static Keys host_keys() {
    return {"status", "max_num_jobs", "min_mpi_procs", "max_mpi_procs", "min_omp_threads", "max_omp_threads"};
  }

  /// A host whose xsub takes no parameters has no scheduler, and so needs no xsub here.
  static Json::Object host_definition(const Json& record) {
    Json::Array parameters;
    for (const Json& given : list_in(record, "host_parameter_definitions"))
      parameters.emplace_back(picked(given, {"key", "default", "format", "options"}));
    const std::string address = text_in(record, "hostname").value_or(text_in(record, "name").value_or(""));
    const std::optional<std::string> user = text_in(record, "user");
    const bool is_here = address == "localhost";
    Keys keys = host_keys();
    if (!parameters.empty()) keys.emplace_back("polling_interval");
    if (!parameters.empty() || !is_here) keys.insert(keys.end(), {"work_base_dir", "mounted_work_base_dir"});
    Json::Object definition = picked(record, keys);
    definition.insert(definition.end(), {{"name", plain_name(record)},
                                         {"ssh", is_here ? ""
                                                 : user  ? *user + '@' + address
                                                         : address},
                                         {"scheduler", parameters.empty() ? "none" : "xsub"},
                                         {"host_parameter_definitions", parameters}});
    return definition;
  }

  Json::Object executable_definition(const char* kind, const Json& record, const Keys& own,
                                     const Keys& references) {
    const Keys keys = campaign::joined(
        {{"name", "command", "description", "support_input_json", "support_mpi", "support_omp",
          "pre_process_script", "local_pre_process_script", "print_version_command"},
         own});
    Json::Object definition = picked(record, keys);
    put(definition, "parameter_definitions", parameters_in(record));
    put(definition, "executable_on", hosts_in(record, "executable_on_ids"));
    // The defaults are only what OACIS's form was last given.
    transfer_.note_other_fields(
        kind, record,
        campaign::joined({keys,
                          references,
                          {"parameter_definitions", "executable_on_ids", "default_host_parameters",
                           "default_mpi_procs", "default_omp_threads"}}));
    return definition;
  }

  /// What is there may have been edited, and stays. It only gains the parameters that it lacks.
  void take_executable(Definition kind, const char* noun, const Json& record, const Json::Object& definition,
                       const Executable* present) {
    if (!present) {
      add(kind, noun, record, definition);
      return;
    }
    const Executable theirs = kind == Definition::simulator ? campaign::read_simulator(definition)
                                                            : campaign::read_analyzer(definition);
    const Json ours = to_json(*present);
    std::vector<std::string> differing;
    for (const auto& [key, value] : to_json(theirs)) {
      if (key != "name" && key != "parameter_definitions" && field_of(ours, key) != value)
        differing.push_back(key);
    }
    if (!differing.empty())
      transfer_.notes.add(noun, fmt::format("the workspace keeps its own {}", fmt::join(differing, ", ")),
                          present->name);

    campaign::Parameters parameters = present->parameters;
    for (const campaign::Parameter& parameter : theirs.parameters) {
      if (std::ranges::count(parameters, parameter.key, &campaign::Parameter::key) == 0)
        parameters.push_back(parameter);
    }
    if (parameters.size() == present->parameters.size()) {
      ++transfer_.tallies[noun].present;
      return;
    }
    const Json changes = Json::Object{{"parameter_definitions", to_json(parameters)}};
    campaign::edit_definition(transfer_.workspace, kind,
                              Json::Object{{"name", present->id.text()}, {"changes", changes}});
    ++transfer_.tallies[noun].updated;
    look_again();
  }

  /// Returns the name that it got.
  std::string add(Definition kind, const char* noun, const Json& record, Json::Object definition) {
    const std::string simulator = text_in(definition, "simulator").value_or("");
    const auto is_taken = [&](const std::string& name) {
      if (kind == Definition::simulator) return has_name(catalog_.simulators, name);
      if (kind != Definition::analyzer)
        return has_name(catalog_.hosts, name) || has_name(catalog_.groups, name);
      return std::ranges::any_of(catalog_.analyzers, [&](const Executable& other) {
        return other.name == name && other.simulator == simulator;
      });
    };
    std::string name = plain_name(record);
    for (int n = 1; is_taken(name); ++n)
      name = plain_name(record) + "_oacis" + (n == 1 ? "" : std::to_string(n));
    put(definition, "name", name);
    const double created_at = creation_time(record);
    campaign::import_definition(transfer_.workspace, kind, definition,
                                {.id = id_of(record),
                                 .created_at = created_at,
                                 .updated_at = number_in(record, "updated_at").value_or(created_at)});
    if (const auto given = text_in(record, "name"); given != name)
      transfer_.notes.add(noun, "its name is taken or unfit",
                          fmt::format("{} (now {})", given.value_or(""), name));
    ++transfer_.tallies[noun].added;
    look_again();
    return name;
  }

  bool keeps_place(const char* noun, const Record* present, const Id& id) {
    if (!present) return false;
    transfer_.places[id] = present->name;
    ++transfer_.tallies[noun].present;
    return true;
  }

  /// OACIS leaves the ids of deleted hosts in its lists.
  std::vector<std::string> hosts_in(const Json& record, std::string_view key) const {
    std::vector<std::string> names;
    for (const Json& id : list_in(record, key)) {
      const auto place = transfer_.places.find(Id::stored(campaign::text_of(id)));
      if (place != transfer_.places.end() && std::ranges::count(names, place->second) == 0)
        names.push_back(place->second);
    }
    return names;
  }

  /// Whether the workspace's localhost is still the one that it was made with, and nothing refers to it.
  bool is_untouched() const {
    return catalog_.simulators.empty() && catalog_.groups.empty() &&
           std::ranges::any_of(catalog_.hosts, [](const Record& host) {
             return host.key == 1 && host.name == "localhost" && host.created_at == host.updated_at;
           });
  }

  void look_again() { catalog_ = campaign::Snapshot(transfer_.workspace).catalog(); }

  Transfer& transfer_;
  Catalog& catalog_;
};

}  // namespace

void take_definitions(Transfer& transfer) {
  DefinitionImport taker(transfer);
  const auto take_all = [&](const char* collection, const char* kind, auto take) {
    for (const Json& record : transfer.definitions[collection])
      transfer.attempt(kind, record, [&](const Id& id) { (taker.*take)(record, id); });
  };
  take_all("hosts", "host", &DefinitionImport::take_host);
  take_all("host_groups", "group", &DefinitionImport::take_group);
  take_all("simulators", "simulator", &DefinitionImport::take_simulator);
  take_all("analyzers", "analyzer", &DefinitionImport::take_analyzer);
}

}  // namespace shoal::oacis
