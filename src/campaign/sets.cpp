#include "campaign/sets.hpp"

#include "campaign/change.hpp"
#include "campaign/confirmation.hpp"
#include "campaign/inputs.hpp"
#include "campaign/result_tree.hpp"

namespace shoal::campaign {
namespace {

void append_ids(const View& view, const Executable& executable, const Id& set, Json::Array& ids) {
  auto& row = view.database().query("SELECT id FROM jobs WHERE executable = ? AND set_id = ? ORDER BY id",
                                    {executable.key, set});
  while (row.step()) ids.emplace_back(std::string(row.text(0)));
}

}  // namespace

Json::Object describe_set(const View& view, const Executable& simulator, const SetRow& set,
                          const Counts& counts) {
  return {{"id", set.id.text()},
          {"simulator", simulator.name},
          {"parameters", named_values(simulator.parameters, set.parameters)},
          {"counts", counts.to_json()},
          {"directory", (view.workspace().results() / set_directory(simulator, set.id)).string()}};
}

Json with_ids_as_sets(const Json& request) {
  Json::Object renamed;
  for (const auto& [key, value] : request.object()) renamed.emplace_back(key == "ids" ? "sets" : key, value);
  return renamed;
}

Json show_set(Workspace& workspace, const Json& request) {
  const Id id = Id::parse(Fields(request, {"id"}).required("id"));
  const Snapshot view(workspace);
  const Executable& simulator = simulator_with_set(view, id);
  Json::Object set =
      describe_set(view, simulator, {id, set_parameters(view, simulator, id)}, view.counts(simulator, id));
  Json::Array runs, analyses;
  append_ids(view, simulator, id, runs);
  for (const Executable* analyzer : view.catalog().analyzers_of(simulator))
    append_ids(view, *analyzer, id, analyses);
  const auto created = view.database().integer("SELECT created_at FROM sets WHERE simulator = ? AND id = ?",
                                               {simulator.key, id});
  set.emplace_back("created_at", time_text(static_cast<double>(created.value())));
  set.emplace_back("runs", std::move(runs));
  set.emplace_back("analyses", std::move(analyses));
  return set;
}

Json remove_sets(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"simulator", "ids", "where", "all", "confirmed"});
  if (!fields.has("ids") && fields.list("where").empty() && !fields.flag("all")) {
    throw InputError("say which sets to remove: by ids, by conditions, or all");
  }
  const Json chosen = with_ids_as_sets(request);

  Change change(workspace);
  const Selection selection =
      Selection::only_in(change, Fields(chosen, {"simulator", "sets", "where", "all", "confirmed"}));
  const Executable& simulator = selection.simulator();
  std::vector<Id> sets;
  Counts runs, analyses;
  selection.for_each_set([&](const SetRow& set) {
    sets.push_back(set.id);
    runs += change.counts(simulator, set.id);
    for (const Executable* analyzer : change.catalog().analyzers_of(simulator))
      analyses += change.counts(*analyzer, set.id);
    return true;
  });
  ask_before_erasing(fields, runs, analyses);
  for (const Id& set : sets) change.remove_set(simulator, set);
  change.commit();
  workspace.empty_trash();
  return Json::Object{{"removed", sets.size()}};
}

}  // namespace shoal::campaign
