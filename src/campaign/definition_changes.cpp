#include <algorithm>

#include "campaign/cells.hpp"
#include "campaign/change.hpp"
#include "campaign/definition_views.hpp"
#include "campaign/import.hpp"
#include "core/json_parts.hpp"
#include "jobs/inputs.hpp"

namespace shoal::campaign {
namespace {

/// Replaces ids with names, and so refuses what does not exist.
void resolve_references(const Catalog& catalog, Executable& executable) {
  for (std::string& host : executable.executable_on) host = catalog.host(host).name;
  if (executable.is_analyzer()) executable.simulator = catalog.simulator(executable.simulator).name;
  if (executable.auto_run_host.empty()) return;
  const Record& place = catalog.destination(executable.auto_run_host);
  executable.auto_run_host = place.name;
  if (catalog.hosts_at(place.key, executable).empty()) {
    throw InputError("auto_run_host is {}, which executable_on does not allow", place.name);
  }
}

void resolve_references(const Catalog& catalog, Group& group) {
  std::vector<std::string> members;
  for (const std::string& host : group.hosts) {
    if (std::ranges::count(members, catalog.host(host).name) == 0) members.push_back(catalog.host(host).name);
  }
  group.hosts = members;
}

void resolve_references(const Catalog& /*catalog*/, Host& host) {
  for (const auto& [name, value] : host.parameter_defaults) host.check_parameter(name, value);
}

void rename_references(Catalog& catalog, Definition kind, const std::string& from, const std::string& to) {
  const auto rename = [&](std::string& name) {
    if (name == from) name = to;
  };
  if (kind == Definition::simulator) {
    for (Executable& analyzer : catalog.analyzers) rename(analyzer.simulator);
  } else if (kind != Definition::analyzer) {
    for (Group& group : catalog.groups) std::ranges::for_each(group.hosts, rename);
    for (auto* executables : {&catalog.simulators, &catalog.analyzers}) {
      for (Executable& executable : *executables) {
        std::ranges::for_each(executable.executable_on, rename);
        rename(executable.auto_run_host);
      }
    }
  }
}

/// Another record that the name would be confused with.
const Record* rival_of(const Catalog& catalog, const Executable& executable) {
  for (const Executable& other : executable.is_analyzer() ? catalog.analyzers : catalog.simulators) {
    if (other.key != executable.key && other.name == executable.name &&
        other.simulator == executable.simulator)
      return &other;
  }
  return nullptr;
}

const Record* rival_of(const Catalog& catalog, const Record& place) {
  const auto is_rival = [&](const Record& other) {
    return other.key != place.key && other.name == place.name;
  };
  if (const auto host = std::ranges::find_if(catalog.hosts, is_rival); host != catalog.hosts.end())
    return &*host;
  const auto group = std::ranges::find_if(catalog.groups, is_rival);
  return group == catalog.groups.end() ? nullptr : &*group;
}

std::string free_folder(const View& view, const std::string& name) {
  for (std::size_t attempt = 1;; ++attempt) {
    std::string folder = attempt == 1 ? name : fmt::format("{}-{}", name, attempt);
    if (std::ranges::count(view.catalog().simulators, folder, &Executable::folder) == 0 &&
        !std::filesystem::exists(view.workspace().results() / folder) &&
        !view.database().integer("SELECT 1 FROM trash WHERE directory = ?", {folder})) {
      return folder;
    }
  }
}

/// Stored values go by their place, so parameters may only be appended. Those then get their defaults.
void carry_over(Change& change, const Executable& old, Executable& edited) {
  edited.folder = old.folder;
  if ((old.is_analyzer() ? change.counts(old).total() : change.set_count(old)) == 0) return;
  const char* const stored = old.is_analyzer() ? "analyses" : "parameter sets";
  if (edited.simulator != old.simulator || edited.target != old.target) {
    throw InputError("{} has analyses, so its simulator and its type must stay", old.name);
  }
  for (std::size_t i = 0; i < old.parameters.size(); ++i) {
    const Parameter& kept = old.parameters[i];
    if (i >= edited.parameters.size() || edited.parameters[i].key != kept.key ||
        edited.parameters[i].type != kept.type) {
      throw InputError(
          "{} has {}, so the parameter {} must keep its name, type and place; add new ones at the end",
          old.name, stored, kept.key);
    }
  }
  std::string appended;
  for (std::size_t i = old.parameters.size(); i < edited.parameters.size(); ++i) {
    const Parameter& added = edited.parameters[i];
    if (!added.default_value) throw InputError("{} needs a default for the {} that exist", added.key, stored);
    append_cell(appended, i, *added.default_value);
  }
  if (appended.empty()) return;
  change.database().run(
      old.is_analyzer() ? "UPDATE jobs SET parameters = CAST(parameters || ? AS BLOB) WHERE executable = ?"
                        : "UPDATE sets SET parameters = CAST(parameters || ? AS BLOB) WHERE simulator = ?",
      {store::Blob{appended}, old.key});
}

void carry_over(Change& change, const Host& old, const Host& edited) {
  const auto place = [](const hosts::HostSpec& spec) {
    return std::tie(spec.ssh, spec.scheduler, spec.work_dir);
  };
  if (place(old.spec) != place(edited.spec) &&
      change.database().integer("SELECT 1 FROM batches WHERE host = ?", {old.key})) {
    throw InputError("{} holds jobs, so its ssh, scheduler and work_base_dir must stay until they have ended",
                     old.name);
  }
}

void carry_over(Change& /*change*/, const Group& /*old*/, const Group& /*edited*/) {}

/// Adds the record, or puts it in the place of the one with `key`. A new one keeps an id that it has.
template <class Kind>
Json store(Workspace& workspace, Definition kind, std::vector<Kind> Catalog::* list, Kind record, Key key) {
  Change change(workspace);
  record.key = key;
  resolve_references(change.catalog(), record);
  if (const Record* rival = rival_of(change.catalog(), record)) {
    const std::vector<Kind>& all = change.catalog().*list;
    const auto same = std::ranges::find(all, rival->key, &Record::key);
    if (key == 0 && same != all.end() && to_json(*same) == to_json(record))
      return describe_definition(change, kind, *same);
    throw InputError("the name {} is taken{}", record.name,
                     key == 0 && same != all.end() ? " by another definition; edit that one" : "");
  }
  Catalog& catalog = change.edit_catalog();
  if (key == 0) {
    const Record given = record;
    change.enrol(record);
    if (given.id) {
      static_cast<Record&>(record) = {record.key, given.id, record.name, given.created_at, given.updated_at};
      change.pass_id(given.id);
    }
    if constexpr (std::is_same_v<Kind, Executable>) {
      if (!record.is_analyzer()) record.folder = free_folder(change, record.name);
    }
    (catalog.*list).push_back(record);
  } else {
    const auto old = std::ranges::find(catalog.*list, key, &Record::key);
    if (old == (catalog.*list).end()) throw NotFound("{} has just been removed", record.name);
    carry_over(change, *old, record);
    static_cast<Record&>(record) = {key, old->id, record.name, old->created_at, change.time()};
    rename_references(catalog, kind, std::string(old->name), record.name);
    *old = record;
  }
  Json reply = describe_definition(change, kind, record);
  change.commit();
  workspace.crew().follow_catalog();
  return reply;
}

Json store(Workspace& workspace, Definition kind, const Json& definition, const Record* old) {
  const Key key = old ? old->key : 0;
  if (kind == Definition::simulator)
    return store(workspace, kind, &Catalog::simulators, read_simulator(definition), key);
  if (kind == Definition::analyzer) {
    Executable analyzer = read_analyzer(definition);
    jobs::without_braces(analyzer.program.files_to_copy);  // Its limits show now, and not in each analysis.
    return store(workspace, kind, &Catalog::analyzers, std::move(analyzer), key);
  }
  if (kind == Definition::group) return store(workspace, kind, &Catalog::groups, read_group(definition), key);
  Host host = read_host(definition);
  // An xsub is asked, which must not stand in the way of disabling a host that is down.
  const bool keeps_parameters =
      old && !host.enabled && static_cast<const Host*>(old)->spec.scheduler == host.spec.scheduler;
  if (!keeps_parameters) host.parameters = hosts::parameters_of(host.spec);
  return store(workspace, kind, &Catalog::hosts, std::move(host), key);
}

}  // namespace

Json add_definition(Workspace& workspace, Definition kind, const Json& request) {
  if (kind != Definition::analyzer || request.find("simulator"))
    return store(workspace, kind, request, nullptr);
  Json::Object definition = request.object();
  definition.emplace_back("simulator", Snapshot(workspace).catalog().simulator("").name);
  return store(workspace, kind, definition, nullptr);
}

void import_definition(Workspace& workspace, Definition kind, const Json& definition, const Record& origin) {
  const auto add = [&](auto list, auto record) {
    static_cast<Record&>(record) = {0, origin.id, record.name, origin.created_at, origin.updated_at};
    store(workspace, kind, list, std::move(record), 0);
  };
  if (kind == Definition::simulator) add(&Catalog::simulators, read_simulator(definition));
  if (kind == Definition::analyzer) add(&Catalog::analyzers, read_analyzer(definition));
  if (kind == Definition::host) add(&Catalog::hosts, read_host(definition));
  if (kind == Definition::group) add(&Catalog::groups, read_group(definition));
}

Json edit_definition(Workspace& workspace, Definition kind, const Json& request) {
  static std::mutex editing;  // Two edits that overlap would otherwise lose one's changes.
  const std::scoped_lock lock(editing);
  const Fields fields(request, {"name", "simulator", "changes"});
  const Catalog catalog = Snapshot(workspace).catalog();
  const Record& old = find_definition(catalog, kind, fields);
  Json::Object definition = definition_of(kind, old);
  for (const auto& [key, value] : fields.members("changes")) {
    if (key == "executable_on_ids") put(definition, "executable_on", Json());
    put(definition, key, value);
  }
  return store(workspace, kind, definition, &old);
}

}  // namespace shoal::campaign
