#include <algorithm>

#include "campaign/aims.hpp"
#include "campaign/grid.hpp"
#include "campaign/order.hpp"
#include "campaign/selection.hpp"
#include "scripting/operations.hpp"

namespace shoal::scripting {
namespace {

using campaign::Executable;
using campaign::Fields;
using campaign::Id;

/// Those members of a request that have, or that have not, one of these keys.
Json::Object part_of(const Json& request, const campaign::Keys& keys, bool wanted) {
  Json::Object part;
  for (const auto& member : request.object()) {
    if ((std::ranges::count(keys, member.first) > 0) == wanted) part.push_back(member);
  }
  return part;
}

void refuse_missing_keys(const Executable& simulator, const Fields& request) {
  if (!request.flag("complete")) return;
  for (const Json& point : request.list("points")) {
    for (const auto& member : point.object()) campaign::place_of(simulator.parameters, member.first);
    for (const campaign::Parameter& parameter : simulator.parameters) {
      if (!point.find(parameter.key)) {
        throw InputError("give every parameter of {}: {} is missing", simulator.name, parameter.key);
      }
    }
  }
}

const campaign::Keys& lookup_keys() {
  static const campaign::Keys keys{"simulator", "points", "complete"};
  return keys;
}

/// Sweeps the request's set with its order, and tells how many runs that added.
std::int64_t sweep_set(campaign::Workspace& workspace, const Json& request, const char* key, Json value) {
  const Id set = Id::parse(campaign::text_of(request.at("set")));
  Json::Object order = part_of(request, campaign::Order::keys(), true);
  order.insert(order.end(),
               {{"simulator", campaign::simulator_with_set(campaign::Snapshot(workspace), set).id.text()},
                {"sets", set.text()},
                {"only_new", true},
                {key, std::move(value)}});
  return campaign::sweep(workspace, order).at("new_runs").integer();
}

Json runs_of(campaign::Workspace& workspace, const std::string& set, Json::Object query,
             Json::Object conditions = {}) {
  conditions.emplace_back("parameter_set", set);
  query.insert(query.end(), {{"kind", "runs"}, {"where", std::move(conditions)}});
  return query_records(workspace, query);
}

}  // namespace

Json find_sets(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(request, lookup_keys());
  const campaign::Snapshot view(workspace);
  const Executable& simulator = view.catalog().simulator(fields.text("simulator"));
  refuse_missing_keys(simulator, fields);
  Json::Array items;
  campaign::Grid(simulator.parameters, fields).for_each([&](std::string_view cells) {
    auto& row = view.database().query("SELECT id FROM sets WHERE simulator = ? AND parameters = ?",
                                      {simulator.key, store::Blob{cells}});
    Json::Object set;
    if (row.step()) {
      set.emplace_back("id", std::string(row.text(0)));
      set.emplace_back("v", campaign::named_values(simulator.parameters, cells));
    }
    items.push_back(set.empty() ? Json() : Json(std::move(set)));
  });
  items.resize(fields.list("points").size(), items.front());  // A grid folds points that are all empty.
  Json::Object reply;
  reply.emplace_back("items", std::move(items));
  return reply;
}

Json make_sets(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(
      request,
      campaign::joined(
          {lookup_keys(), {"runs", "seeds", "same_seeds"}, campaign::Aim::keys(), campaign::Order::keys()}));
  if (!fields.has("points")) throw InputError("give all values as points");
  refuse_missing_keys(campaign::Snapshot(workspace).catalog().simulator(fields.text("simulator")), fields);
  Json::Object order = part_of(request, {"complete"}, false);
  order.emplace_back("only_new", true);
  campaign::sweep(workspace, order);
  return find_sets(workspace, part_of(request, lookup_keys(), true));
}

Json make_runs(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(request, campaign::joined({{"set", "runs"}, campaign::Order::keys()}));
  const std::string set = fields.required("set");
  const Json wanted = fields.has("runs") ? request.at("runs") : Json(1);
  sweep_set(workspace, request, "runs", wanted);
  return runs_of(workspace, set, {{"limit", wanted}});
}

Json add_run(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(request, campaign::joined({{"set", "seed"}, campaign::Order::keys()}));
  const std::string set = fields.required("set");
  const auto id_in = [](const Json& page) {
    return Json::Object{{"id", page.at("items").array().at(0).at("id")}};
  };
  if (const Json* given = fields.find("seed")) {
    const Json seed =
        campaign::Parameter{.key = "seed", .type = campaign::Parameter::Type::integer}.cast(*given);
    if (sweep_set(workspace, request, "seeds", seed) == 0)
      throw InputError("the set has a run with the seed {} already", seed.integer());
    return id_in(runs_of(workspace, set, {}, {{"seed", seed}}));
  }
  for (;;) {  // Another client may add a run between the two steps.
    const std::int64_t count = runs_of(workspace, set, {{"count", true}}).at("count").integer();
    if (sweep_set(workspace, request, "runs", count + 1) > 0)
      return id_in(runs_of(workspace, set, {{"skip", count}, {"limit", 1}}));
  }
}

Json make_analysis(campaign::Workspace& workspace, const Json& request) {
  const campaign::Keys own_keys{"analyzer", "analyzable", "parameters"};
  const Fields fields(request, campaign::joined({own_keys, campaign::Order::keys()}));
  const Json values = Json::Object{{"fixed", fields.members("parameters")}};
  const campaign::Snapshot before(workspace);
  const Executable& analyzer = before.catalog().analyzer(fields.required("analyzer"), "");
  const Id subject = Id::parse(fields.required("analyzable"));
  const std::optional<campaign::JobRow> row = campaign::JobRow::find(before.database(), subject);
  const Id set = row ? row->ref().set : subject, run = row ? subject : Id();
  if ((analyzer.target == Executable::Target::run) != row.has_value())
    throw InputError("{} analyzes {}", analyzer.name, run ? "sets, not runs" : "runs, not sets");

  Json::Object order = part_of(request, own_keys, false);
  order.insert(order.end(),
               {{"analyzer", analyzer.id.text()}, {"fixed", values.at("fixed")}, {"sets", set.text()}});
  if (run) order.emplace_back("ids", run.text());
  campaign::analyze(workspace, order);

  const campaign::Snapshot after(workspace);
  std::string id;
  campaign::Grid(analyzer.parameters, Fields(values, {"fixed"})).for_each([&](std::string_view cells) {
    auto& found = after.database().query(
        "SELECT id FROM jobs WHERE executable = ? AND set_id = ? AND coalesce(run_id, '') = coalesce(?, '') "
        "AND parameters = ? ORDER BY id DESC",
        {analyzer.key, set, run, store::Blob{cells}});
    if (found.step()) id = found.text(0);
  });
  if (id.empty()) throw InputError("there is no finished run to analyze yet");
  return Json::Object{{"id", id}};
}

}  // namespace shoal::scripting
