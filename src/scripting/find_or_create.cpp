#include <algorithm>
#include <unordered_set>

#include "campaign/change.hpp"
#include "campaign/grid.hpp"
#include "campaign/order.hpp"
#include "campaign/selection.hpp"
#include "scripting/operations.hpp"

namespace shoal::scripting {
namespace {

using campaign::Executable;
using campaign::Fields;
using campaign::Id;

constexpr std::size_t most_runs = 1'000'000;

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

/// Adds runs to the request's set.
class RunMaker {
 public:
  RunMaker(campaign::Workspace& workspace, const Fields& request)
      : change_(workspace),
        request_(request),
        set_(Id::parse(request.required("set"))),
        simulator_(campaign::simulator_with_set(change_, set_)) {
    auto& row = change_.database().query("SELECT seed FROM jobs WHERE executable = ? AND set_id = ?",
                                         {simulator_.key, set_});
    for (; row.step(); ++count_) seeds_.insert(row.integer(0));
  }

  std::size_t count() const { return count_; }

  Id add() {
    for (;;) {
      const Id id = change_.new_id();
      const std::int64_t seed = simulator_.sequential_seed ? ++last_in_sequence_ : campaign::seed_from(id);
      if (seeds_.insert(seed).second) return store(id, seed);
    }
  }

  Id add(std::int64_t seed) {
    if (!seeds_.insert(seed).second) throw InputError("the set has a run with the seed {} already", seed);
    return store(change_.new_id(), seed);
  }

  void commit() { change_.commit(); }

 private:
  Id store(const Id& id, std::int64_t seed) {
    if (!order_) {
      order_ = campaign::Order::usual(change_.catalog(), simulator_)
                   .amended(change_.catalog(), simulator_, request_)
                   .save(change_.database(), simulator_);
    }
    change_.add_job({.executable = simulator_.key, .set = set_, .id = id, .order = *order_}, {.seed = seed});
    ++count_;
    return id;
  }

  campaign::Change change_;
  const Fields& request_;
  const Id set_;
  const Executable& simulator_;
  std::optional<campaign::Key> order_;
  std::unordered_set<std::int64_t> seeds_;
  std::size_t count_ = 0;
  std::int64_t last_in_sequence_ = 0;
};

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
      request, campaign::joined({lookup_keys(), {"runs", "seeds", "same_seeds"}, campaign::Order::keys()}));
  if (!fields.has("points")) throw InputError("give all values as points");
  refuse_missing_keys(campaign::Snapshot(workspace).catalog().simulator(fields.text("simulator")), fields);
  campaign::sweep(workspace, part_of(request, {"complete"}, false));
  return find_sets(workspace, part_of(request, lookup_keys(), true));
}

Json make_runs(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(request, campaign::joined({{"set", "runs"}, campaign::Order::keys()}));
  const std::size_t wanted = fields.count("runs", 0, most_runs).value_or(1);
  RunMaker maker(workspace, fields);
  while (maker.count() < wanted) maker.add();
  maker.commit();
  return query_records(workspace, Json::Object{{"kind", "runs"},
                                               {"where", Json::Object{{"parameter_set", fields.text("set")}}},
                                               {"limit", wanted}});
}

Json add_run(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(request, campaign::joined({{"set", "seed"}, campaign::Order::keys()}));
  const campaign::Parameter seed{.key = "seed", .type = campaign::Parameter::Type::integer};
  RunMaker maker(workspace, fields);
  const Id id = fields.has("seed") ? maker.add(seed.cast(*fields.find("seed")).integer()) : maker.add();
  maker.commit();
  return Json::Object{{"id", id.text()}};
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
