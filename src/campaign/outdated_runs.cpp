#include "campaign/outdated_runs.hpp"

#include <algorithm>
#include <unordered_set>

namespace shoal::campaign {
namespace {

/// Null for a host that the evaluator does not use.
const jobs::Edition* edition_on(const EvaluatorState& state, const std::string& host) {
  const auto found = std::ranges::find(state.editions, host, [](const auto& entry) { return entry.first; });
  return found == state.editions.end() ? nullptr : &found->second;
}

}  // namespace

const Launch& launch_of(const View& view, EvaluatorState& state, const JobRow& run) {
  const Key key = run.integer(JobRow::launch);
  if (!state.launches.contains(key)) state.launches.emplace(key, Launch::load(view.database(), key));
  return state.launches.at(key);
}

bool is_current(const View& view, EvaluatorState& state, const JobRow& run) {
  if (run.status() == Status::created) return true;
  if (run.status() > Status::finished || !run.has(JobRow::launch)) return false;
  const Launch& launch = launch_of(view, state, run);
  const jobs::Edition* edition = edition_on(state, launch.host);
  // Only a version can vouch for the copy on another host, and only when the run has ended.
  if (!edition && run.has(JobRow::version)) edition = &state.editions.front().second;
  return edition && launch.program == state.program && run.real(JobRow::submitted_at) > edition->changed_at &&
         (is_pending(run.status()) || run.text(JobRow::version) == edition->version);
}

bool is_unchanged(const View& view, EvaluatorState& state, const JobRow& run) {
  if (!run.has(JobRow::launch)) return true;
  const Launch& launch = launch_of(view, state, run);
  if (launch.program != state.program) return false;
  const jobs::Edition* edition = edition_on(state, launch.host);
  if (!edition) return true;
  // Some version commands work only in a run's directory, or never print the same twice.
  const bool agrees = run.text(JobRow::version) == edition->version;
  state.has_seen_its_version |= agrees;
  return agrees || !state.has_seen_its_version;
}

Json outdated_runs(Workspace& workspace, const Json& request) {
  const Catalog catalog = Snapshot(workspace).catalog();
  const Executable& simulator = catalog.simulator(Fields(request, {"simulator"}).required("simulator"));
  EvaluatorState state{.simulator = simulator.key, .program = simulator.program};
  const auto for_each_run = [&](const auto& visit) {
    const Snapshot view(workspace);
    auto& rows = view.database().query(
        "SELECT " SHOAL_WHOLE_JOB " FROM jobs WHERE executable = ? AND launch IS NOT NULL", {simulator.key});
    while (rows.step()) {
      const JobRow run(rows);
      if (run.status() == Status::finished) visit(view, run, launch_of(view, state, run));
    }
  };
  std::unordered_set<std::string> used;
  for_each_run([&](const View&, const JobRow&, const Launch& launch) { used.insert(launch.host); });
  for (const Host& host : catalog.hosts) {
    if (host.enabled && used.contains(host.name))
      state.editions.emplace_back(host.name, workspace.crew().inspect(host.key, simulator.program));
  }
  Json::Array ids;
  for_each_run([&](const View& view, const JobRow& run, const Launch& launch) {
    if (edition_on(state, launch.host) ? !is_current(view, state, run) : launch.program != state.program)
      ids.emplace_back(std::string(run.text(JobRow::id)));
  });
  return Json::Object{{"runs", std::move(ids)}};
}

}  // namespace shoal::campaign
