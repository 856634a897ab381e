#include <algorithm>

#include "campaign/change.hpp"
#include "campaign/confirmation.hpp"
#include "campaign/definition_views.hpp"
#include "campaign/host_ledger.hpp"

namespace shoal::campaign {
namespace {

void remove_executable(Change& change, const Executable& executable, const Fields& request) {
  std::vector<const Executable*> going{&executable};
  if (!executable.is_analyzer()) {
    going = change.catalog().analyzers_of(executable);
    going.push_back(&executable);
  }
  Counts runs, analyses;
  for (const Executable* one : going) (one->is_analyzer() ? analyses : runs) += change.counts(*one);
  ask_before_erasing(request, runs, analyses);
  for (const Executable* one : going) change.clear(*one);
  const auto goes = [&](const Record& record) {
    return std::ranges::count(going, record.key, &Record::key) > 0;
  };
  std::erase_if(change.edit_catalog().analyzers, goes);
  std::erase_if(change.edit_catalog().simulators, goes);
}

void remove_destination(Change& change, const Record& place) {
  const Catalog& catalog = change.catalog();
  const auto is_its_own = [&](const Waiting& waiting) { return waiting.order.destination == place.key; };
  if (std::ranges::any_of(waiting_orders(change), is_its_own) ||
      change.database().integer(
          "SELECT 1 FROM batches JOIN outings ON batch = id WHERE host = ? AND withdrawn = 0", {place.key})) {
    throw InputError("{} has jobs that have not ended; wait for them or cancel them", place.name);
  }
  const auto refuse = [&](const Record& user) {
    throw InputError("{} names {}; edit that first", user.name, place.name);
  };
  for (const Group& group : catalog.groups) {
    if (std::ranges::count(group.hosts, place.name) > 0) refuse(group);
  }
  for (const auto* executables : {&catalog.simulators, &catalog.analyzers}) {
    for (const Executable& user : *executables) {
      if (std::ranges::count(user.executable_on, place.name) > 0 || user.auto_run_host == place.name)
        refuse(user);
    }
  }
  // A host that never answers again must not stay for the sake of its cancelled jobs.
  change.database().run("DELETE FROM outings WHERE batch IN (SELECT id FROM batches WHERE host = ?)",
                        {place.key});
  change.database().run("DELETE FROM batches WHERE host = ?", {place.key});
  const auto goes = [&](const Record& record) { return record.key == place.key; };
  std::erase_if(change.edit_catalog().hosts, goes);
  std::erase_if(change.edit_catalog().groups, goes);
}

}  // namespace

Json remove_definition(Workspace& workspace, Definition kind, const Json& request) {
  const Fields fields(request, {"name", "simulator", "confirmed"});
  Change change(workspace);
  const Record& record = find_definition(change.catalog(), kind, fields);
  if (kind == Definition::simulator || kind == Definition::analyzer) {
    remove_executable(change, static_cast<const Executable&>(record), fields);
  } else {
    const bool is_stopping =
        change.database().integer("SELECT 1 FROM batches WHERE host = ?", {record.key}).has_value();
    remove_destination(change, record);
    if (is_stopping && !fields.flag("confirmed")) {
      throw NeedsConfirmation("{} may still hold cancelled jobs or their files, and this leaves them there",
                              record.name);
    }
  }
  change.commit();
  workspace.crew().follow_catalog();
  workspace.empty_trash();
  return Json::Object{{"removed", 1}};
}

}  // namespace shoal::campaign
