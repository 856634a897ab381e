#include "campaign/catalog.hpp"

#include <algorithm>

#include "campaign/operations.hpp"
#include "core/spelling.hpp"

namespace shoal::campaign {
namespace {

using Records = std::vector<const Record*>;

template <class... Lists>
Records all_of(const Lists&... lists) {
  Records records;
  const auto add = [&](const auto& list) {
    for (const Record& record : list) records.push_back(&record);
  };
  (add(lists), ...);
  return records;
}

const Record& named(const Records& records, std::string_view what, std::string_view name) {
  for (const Record* record : records) {
    if (record->name == name || std::string_view(record->id) == name) return *record;
  }
  Keys names;
  for (const Record* record : records) names.emplace_back(record->name);
  throw NotFound("{}", unknown_name(what, name, names));
}

template <class Kind>
const Kind* with_key(const std::vector<Kind>& records, Key key) {
  const auto found = std::ranges::find(records, key, &Record::key);
  return found == records.end() ? nullptr : &*found;
}

}  // namespace

Catalog Catalog::load(store::Database& database) {
  Catalog catalog;
  auto& row = database.query(
      "SELECT kind, body, key, id, created_at, updated_at, folder FROM definitions ORDER BY key");
  while (row.step()) {
    const Json body = Json::parse(row.text(1));
    Record* record = nullptr;
    if (row.text(0) == "host") {
      record = &catalog.hosts.emplace_back(read_host(body));
    } else if (row.text(0) == "group") {
      record = &catalog.groups.emplace_back(read_group(body));
    } else if (row.text(0) == "analyzer") {
      record = &catalog.analyzers.emplace_back(read_analyzer(body));
    } else {
      record = &catalog.simulators.emplace_back(read_simulator(body));
      catalog.simulators.back().folder = row.text(6);
    }
    *record = {row.integer(2), Id::stored(row.text(3)), record->name, row.real(4), row.real(5)};
  }
  return catalog;
}

void Catalog::save(store::Database& database) const {
  const auto insert = [&](const char* kind, const auto& record, std::string_view folder) {
    database.run("INSERT INTO definitions VALUES (?, ?, ?, ?, ?, ?, ?)",
                 {record.key, record.id, kind, Json(to_json(record)).dump(), folder, record.created_at,
                  record.updated_at});
  };
  database.run("DELETE FROM definitions");
  for (const Executable& simulator : simulators) insert("simulator", simulator, simulator.folder);
  for (const Executable& analyzer : analyzers) insert("analyzer", analyzer, "");
  for (const Host& host : hosts) insert("host", host, "");
  for (const Group& group : groups) insert("group", group, "");
}

const Executable& Catalog::simulator(std::string_view name) const {
  if (!name.empty()) return static_cast<const Executable&>(named(all_of(simulators), "simulator", name));
  if (simulators.empty()) throw NotFound("the workspace has no simulator yet");
  if (simulators.size() == 1) return simulators.front();
  throw InputError("the workspace has several simulators, such as {} and {}: name one", simulators[0].name,
                   simulators[1].name);
}

const Executable& Catalog::analyzer(std::string_view name, std::string_view simulator) const {
  Records candidates = all_of(analyzers);
  if (!simulator.empty()) {
    const auto own = analyzers_of(this->simulator(simulator));
    candidates.assign(own.begin(), own.end());
  }
  if (std::ranges::count(candidates, name, &Record::name) > 1) {
    throw InputError("several simulators have an analyzer named {}: name the simulator", name);
  }
  return static_cast<const Executable&>(named(candidates, "analyzer", name));
}

const Host& Catalog::host(std::string_view name) const {
  return static_cast<const Host&>(named(all_of(hosts), "host", name));
}

const Group& Catalog::group(std::string_view name) const {
  return static_cast<const Group&>(named(all_of(groups), "group", name));
}

const Record& Catalog::destination(std::string_view name) const {
  return named(all_of(hosts, groups), "host", name);
}

const Executable& Catalog::executable(Key key) const {
  if (const Executable* simulator = with_key(simulators, key)) return *simulator;
  if (const Executable* analyzer = with_key(analyzers, key)) return *analyzer;
  throw NotFound("the simulator or analyzer has been removed");
}

const Executable& Catalog::simulator_of(const Executable& executable) const {
  return executable.is_analyzer() ? simulator(executable.simulator) : this->executable(executable.key);
}

std::vector<const Executable*> Catalog::analyzers_of(const Executable& simulator) const {
  std::vector<const Executable*> own;
  for (const Executable& analyzer : analyzers) {
    if (analyzer.simulator == simulator.name) own.push_back(&analyzer);
  }
  return own;
}

const Record* Catalog::find_destination(Key key) const {
  if (const Host* host = with_key(hosts, key)) return host;
  return with_key(groups, key);
}

std::vector<const Host*> Catalog::hosts_at(Key destination, const Executable& executable) const {
  std::vector<const Host*> members;
  if (const Host* single = with_key(hosts, destination)) members.push_back(single);
  if (const Group* group = with_key(groups, destination)) {
    for (const std::string& name : group->hosts) members.push_back(&host(name));
  }
  std::erase_if(members, [&](const Host* member) { return !executable.may_run_on(member->name); });
  return members;
}

}  // namespace shoal::campaign
