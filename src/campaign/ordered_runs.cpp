#include "campaign/ordered_runs.hpp"

#include <algorithm>
#include <unordered_set>

#include "campaign/grid.hpp"
#include "campaign/inputs.hpp"
#include "campaign/outdated_runs.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t most_key_bytes = 200;

/// The best of these runs, if any will do: one that has finished, or else one that is on its way.
std::optional<JobRef> best_of(store::Statement& rows, const std::function<bool(const JobRow&)>& will_do) {
  std::optional<JobRef> best;
  while (!(best && best->status == Status::finished) && rows.step()) {
    const JobRow row(rows);
    if (row.status() <= Status::finished && (!best || row.status() > best->status) && will_do(row))
      best = row.ref();
  }
  return best;
}

/// Empty if the set is missing, and is not to be made.
Id set_for(Change& change, const Executable& simulator, const Fields& request, bool makes_it) {
  const Json point = Json::Object{{"fixed", request.members("parameters")}};
  Id set;
  Grid(simulator.parameters, Fields(point, Grid::keys())).for_each([&](std::string_view cells) {
    auto& row = change.database().query("SELECT id FROM sets WHERE simulator = ? AND parameters = ?",
                                        {simulator.key, store::Blob{cells}});
    set = row.step() ? Id::stored(row.text(0)) : makes_it ? change.add_set(simulator, cells) : Id();
  });
  return set;
}

/// The sets and keys of requests that are to have one seed, such as the levels of a multilevel sample.
using Partners = std::vector<std::pair<Id, std::string>>;

/// Two runs of a set with one seed would pass for independent replicates. Partners all step past the same
/// seeds, whichever of them is ordered first.
std::int64_t free_seed(const View& view, Key simulator, const Partners& partners, std::int64_t seed) {
  std::unordered_set<std::int64_t> taken;
  for (const auto& [set, key] : partners) {
    auto& row = view.database().query(
        "SELECT seed, request_key FROM jobs WHERE executable = ? AND set_id = ?", {simulator, set});
    while (row.step()) {
      if (std::ranges::count(partners, row.text(1), &Partners::value_type::second) == 0)
        taken.insert(row.integer(0));
    }
  }
  for (std::size_t step = 0; taken.contains(seed); ++step) seed = seed_from(fmt::format("{}.{}", seed, step));
  return seed;
}

}  // namespace

std::pair<JobRef, bool> run_for(Change& change, EvaluatorState& state, const Executable& simulator,
                                const Fields& request) {
  const std::string key = request.required("key");
  if (key.size() > most_key_bytes) throw InputError("a key may have at most {} bytes", most_key_bytes);
  const Id set = set_for(change, simulator, request, true);
  Partners partners{{set, key}};
  for (const Json& each : request.list("partners")) {
    const Fields partner(each, {"key", "parameters"});
    partners.emplace_back(set_for(change, simulator, partner, false), partner.required("key"));
  }
  std::optional<JobRef> run;
  // Levels that differ only in their outputs share a run.
  for (const auto& [its_set, its_key] : partners) {
    if (run || its_set != set) continue;
    run = best_of(change.database().query("SELECT " SHOAL_WHOLE_JOB
                                          " FROM jobs INDEXED BY jobs_by_request WHERE request_key = ?",
                                          {its_key}),
                  [&](const JobRow& row) {
                    return row.ref().set == set && (!row.has(JobRow::launch) ||
                                                    launch_of(change, state, row).program == state.program);
                  });
  }
  if (run && run->status == Status::created) change.reorder(*run, state.order);
  if (run) return {*run, true};
  if (simulator.is_deterministic && !request.flag("own")) {
    run = best_of(
        change.database().query("SELECT " SHOAL_WHOLE_JOB " FROM jobs WHERE executable = ? AND set_id = ?",
                                {simulator.key, set}),
        [&](const JobRow& row) {
          // One that waits for another host might wait for ever.
          return (row.status() != Status::created || row.ref().order == state.order) &&
                 is_current(change, state, row);
        });
  }
  if (run) return {*run, false};
  run = {.executable = simulator.key, .set = set, .id = change.new_id(), .order = state.order};
  change.add_job(*run, {.seed = request.has("seed") ? free_seed(change, simulator.key, partners,
                                                                request.find("seed")->integer())
                                                    : seed_from(run->id),
                        .request_key = key});
  return {*run, true};
}

Json ordered_runs(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"prefix", "points"});
  const std::string prefix = fields.required("prefix");
  const bool with_points = fields.flag("points");
  const Snapshot view(workspace);
  auto& row = view.database().query(
      "SELECT request_key, seed, executable, set_id FROM jobs INDEXED BY jobs_by_request WHERE request_key "
      ">= ? AND status <= ?",
      {prefix, static_cast<std::int64_t>(Status::failed)});
  Json::Array runs;
  while (row.step() && row.text(0).starts_with(prefix)) {
    Json::Object run{{"key", std::string(row.text(0))}, {"seed", row.integer(1)}};
    if (with_points) {
      const Executable& simulator = view.catalog().executable(row.integer(2));
      run.emplace_back("parameters", named_values(simulator.parameters,
                                                  set_parameters(view, simulator, Id::stored(row.text(3)))));
    }
    runs.emplace_back(std::move(run));
  }
  return Json::Object{{"runs", std::move(runs)}};
}

}  // namespace shoal::campaign
