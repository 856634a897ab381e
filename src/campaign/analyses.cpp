#include "campaign/analyses.hpp"

#include <algorithm>
#include <set>

#include "campaign/grid.hpp"
#include "campaign/inputs.hpp"
#include "campaign/operations.hpp"
#include "campaign/selection.hpp"

namespace shoal::campaign {
namespace {

using AutoRun = Executable::AutoRun;
using Target = Executable::Target;

constexpr std::size_t max_analyses = 5'000'000;

/// Adds the analysis unless an equal one exists, and tells whether it did. One of a set is equal only if it
/// has read, or will read, the runs that are finished now.
bool add_analysis(Change& change, JobRef analysis, std::string_view parameters) {
  store::Database& database = change.database();
  const store::Blob cells{parameters};
  if (analysis.run) {
    if (database.integer("SELECT 1 FROM jobs INDEXED BY jobs_by_run WHERE run_id = ? AND executable = ? AND "
                         "parameters = ?",
                         {analysis.run, analysis.executable, cells})) {
      return false;
    }
  } else {
    const Executable& simulator =
        change.catalog().simulator_of(change.catalog().executable(analysis.executable));
    if (database.integer(
            "SELECT 1 FROM jobs WHERE executable = ? AND set_id = ? AND parameters = ? AND NOT superseded "
            "AND (status = 0 OR basis = ?)",
            {analysis.executable, analysis.set, cells,
             basis_of(finished_runs(change, simulator, analysis.set))})) {
      return false;
    }
    database.run("UPDATE jobs SET superseded = 1 WHERE executable = ? AND set_id = ? AND parameters = ?",
                 {analysis.executable, analysis.set, cells});
  }
  analysis.id = change.new_id();
  change.add_job(analysis, {.parameters = std::string(parameters)});
  return true;
}

/// Unless the analyzer names a host, it follows the run.
void add_automatic(Change& change, const Executable& analyzer, const JobRef& run) {
  const Order of_run = Order::load(change.database(), run.order);
  Order order = Order::usual(change.catalog(), analyzer);
  if (analyzer.auto_run_host.empty() && !change.catalog().hosts_at(of_run.destination, analyzer).empty()) {
    order.destination = of_run.destination;
    order.host_parameters = of_run.host_parameters;
  }
  order.priority = of_run.priority;
  const JobRef analysis{.executable = analyzer.key,
                        .set = run.set,
                        .run = analyzer.target == Target::run ? run.id : Id(),
                        .order = order.save(change.database(), analyzer)};
  const Json nothing = Json::Object{};
  Grid(analyzer.parameters, Fields(nothing, {})).for_each([&](std::string_view defaults) {
    add_analysis(change, analysis, defaults);
  });
}

}  // namespace

void analyze_finished_run(Change& change, const JobRef& run) {
  for (const Executable* analyzer :
       change.catalog().analyzers_of(change.catalog().executable(run.executable))) {
    if (analyzer->target != Target::run || analyzer->auto_run == AutoRun::no) continue;
    if (analyzer->auto_run == AutoRun::first_run_only &&
        change.database().integer(
            "SELECT 1 FROM jobs WHERE executable = ? AND set_id = ? AND status = ? AND id <> ?",
            {run.executable, run.set, number(Status::finished), run.id})) {
      continue;
    }
    add_automatic(change, *analyzer, run);
  }
}

void analyze_set_if_settled(Change& change, const JobRef& run) {
  for (const Executable* analyzer :
       change.catalog().analyzers_of(change.catalog().executable(run.executable))) {
    if (analyzer->target != Target::set || analyzer->auto_run == AutoRun::no) continue;
    // From the newest, which are the likeliest to be pending.
    if (change.database().integer(
            "SELECT 1 FROM jobs WHERE executable = ? AND set_id = ? AND status < ? ORDER BY id DESC",
            {run.executable, run.set, number(Status::finished)})) {
      return;
    }
    add_automatic(change, *analyzer, run);
  }
}

Json analyze(Workspace& workspace, const Json& request) {
  const Fields fields(request, joined({Selection::keys(), Order::keys(), Grid::keys(), {"first_run_only"}}));
  Change change(workspace);
  const Executable& analyzer =
      change.catalog().analyzer(fields.required("analyzer"), fields.text("simulator"));
  const Executable& simulator = change.catalog().simulator_of(analyzer);
  const Grid grid(analyzer.parameters, fields);
  const Key order = Order::usual(change.catalog(), analyzer)
                        .amended(change.catalog(), analyzer, fields)
                        .save(change.database(), analyzer);

  Selection selection(change, simulator, fields);
  selection.keep_only({Status::finished});
  std::vector<JobRef> runs = selection.refs();
  if (analyzer.target == Target::set || fields.flag("first_run_only")) {
    runs.erase(std::ranges::unique(runs, {}, &JobRef::set).begin(), runs.end());
  }
  if (runs.size() * grid.size() > max_analyses)
    throw InputError("one request may make at most {} analyses", max_analyses);

  std::set<std::string> points;
  std::size_t added = 0;
  grid.for_each([&](std::string_view parameters) {
    if (!points.emplace(parameters).second) return;
    for (const JobRef& run : runs) {
      const Id target = analyzer.target == Target::run ? run.id : Id();
      added += add_analysis(
          change, {.executable = analyzer.key, .set = run.set, .run = target, .order = order}, parameters);
    }
  });
  Json reply = Json::Object{{"simulator", simulator.name},
                            {"analyzer", analyzer.name},
                            {"sets", sets_of(runs)},
                            {"analyses", runs.size() * points.size()},
                            {"new_analyses", added}};
  change.commit();
  return reply;
}

}  // namespace shoal::campaign
