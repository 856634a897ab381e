#include <algorithm>

#include "campaign/change.hpp"
#include "campaign/host_ledger.hpp"
#include "campaign/operations.hpp"
#include "campaign/selection.hpp"

namespace shoal::campaign {
namespace {

constexpr double longest_wait_seconds = 10;

Json troubles(const View& view) {
  std::vector<std::string> messages = view.workspace().crew().troubles();
  for (const Waiting& waiting : waiting_orders(view)) {
    if (!waiting.hosts.empty()) continue;
    const Record* place = view.catalog().find_destination(waiting.order.destination);
    const bool is_fit = !waiting.order.hosts(view.catalog(), *waiting.executable).empty();
    messages.push_back(fmt::format("{} jobs of {} wait for {}, which {}", waiting.count,
                                   waiting.executable->name, place ? place->name : "a host",
                                   !place   ? "has been removed"
                                   : is_fit ? "is disabled or allows no jobs"
                                            : "no longer allows them"));
  }
  return messages;
}

std::vector<const Executable*> chosen_simulators(const Catalog& catalog, const Fields& request) {
  if (request.has("simulator")) return {&catalog.simulator(request.required("simulator"))};
  std::vector<const Executable*> all;
  all.reserve(catalog.simulators.size());
  for (const Executable& simulator : catalog.simulators) all.push_back(&simulator);
  return all;
}

}  // namespace

bool has_work(Workspace& workspace) {
  const Snapshot view(workspace);
  return view.database().integer("SELECT 1 FROM batches") ||
         std::ranges::any_of(waiting_orders(view),
                             [](const Waiting& waiting) { return !waiting.hosts.empty(); });
}

Json status(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"simulator"});
  const Snapshot view(workspace);
  Counts runs, analyses;
  Json::Array simulators;
  for (const Executable* simulator : chosen_simulators(view.catalog(), fields)) {
    const Counts own = view.counts(*simulator);
    runs += own;
    for (const Executable* analyzer : view.catalog().analyzers_of(*simulator))
      analyses += view.counts(*analyzer);
    Json::Object entry = own.to_json();
    entry.insert(entry.begin(), {{"name", simulator->name}, {"sets", view.set_count(*simulator)}});
    simulators.emplace_back(std::move(entry));
  }
  Json::Object reply = runs.to_json();
  reply.insert(reply.end(),
               {{"analyses", analyses.to_json()}, {"simulators", simulators}, {"troubles", troubles(view)}});
  return reply;
}

Json add_watch(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"simulator", "analyzer", "sets", "automatic"});
  Change change(workspace);  // It is never committed: it only keeps others from moving jobs.
  const Catalog& catalog = change.catalog();
  Watch watch;
  std::vector<const Executable*> executables;
  if (fields.has("analyzer")) {
    executables = {&catalog.analyzer(fields.required("analyzer"), fields.text("simulator"))};

  } else {
    for (const Executable* simulator : chosen_simulators(catalog, fields)) {
      executables.push_back(simulator);
      for (const Executable* analyzer : catalog.analyzers_of(*simulator)) {
        if (!(fields.has("simulator") && fields.flag("automatic")) ||
            analyzer->auto_run != Executable::AutoRun::no)
          executables.push_back(analyzer);
      }
    }
  }
  if (fields.has("simulator") || fields.has("analyzer")) {
    watch.executables.emplace();
    for (const Executable* executable : executables) watch.executables->push_back(executable->key);
  }
  const std::vector<Id> sets = ids_in(fields, "sets");
  if (fields.has("sets")) watch.sets.emplace(sets.begin(), sets.end());
  for (const Executable* executable : executables) {
    Counts& counts = executable->is_analyzer() ? watch.analyses : watch.runs;
    const Counts all = change.counts(*executable);
    if (!watch.sets) counts += all;
    if (all.total() == 0) continue;
    for (const Id& set : sets) counts += change.counts(*executable, set);
  }
  const Id id = Id::after({});
  workspace.watches().add(id, std::move(watch));
  return Json::Object{{"watch", id.text()}};
}

Json await_watch(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"watch", "seconds"});
  const std::optional<double> asked =
      fields.has("seconds") ? decimal_in(text_of(*fields.find("seconds"))) : 0;
  if (!asked || *asked < 0) throw InputError("seconds: expected a number from 0 to {}", longest_wait_seconds);
  const std::chrono::duration<double> patience(std::min(*asked, longest_wait_seconds));
  const auto [runs, analyses] = workspace.watches().await(Id::parse(fields.required("watch")),
                                                          std::chrono::ceil<Clock::duration>(patience));
  return Json::Object{{"done", runs.pending() + analyses.pending() == 0},
                      {"runs", runs.to_json()},
                      {"analyses", analyses.to_json()},
                      {"troubles", troubles(Snapshot(workspace))}};
}

}  // namespace shoal::campaign
