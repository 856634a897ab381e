#include "campaign/evaluators.hpp"

#include <algorithm>

#include "campaign/cells.hpp"
#include "campaign/change.hpp"
#include "campaign/operations.hpp"
#include "campaign/ordered_runs.hpp"
#include "campaign/outdated_runs.hpp"
#include "campaign/results.hpp"
#include "core/random.hpp"
#include "jobs/plan.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t most_requests = 10'000;
constexpr std::size_t most_reply_bytes = 8 << 20;
constexpr std::size_t most_milliseconds = 10'000;

EvaluatorState& state_in(Evaluators& evaluators, const Fields& request) {
  const TimePoint now = Clock::now();
  std::erase_if(evaluators.open,
                [&](const auto& entry) { return now - entry.second.used_at > Evaluators::lifetime; });
  const auto found = evaluators.open.find(Id::parse(request.required("evaluator")));
  if (found == evaluators.open.end()) throw NotFound("the evaluator has expired; open another");
  found->second.used_at = now;
  return found->second;
}

class Reply {
 public:
  Reply(const View& view, EvaluatorState& state) : view_(view), state_(state) {}

  /// Answers the requests of each of these runs that has ended, while there is room. The others stay.
  void look_at(std::vector<Id>& runs, bool are_stored) {
    std::size_t done = 0;
    for (; done < runs.size() && bytes_ < most_reply_bytes; ++done) {
      const auto wanted = state_.wanted.find(runs[done]);
      if (wanted == state_.wanted.end()) continue;
      const std::optional<JobRow> row = JobRow::find(view_.database(), runs[done]);
      if (row && is_pending(row->status())) continue;
      Json::Object item = row ? describe(*row) : Json::Object{{"status", "removed"}};
      item.insert(item.end(),
                  {{"run", runs[done].text()}, {"tags", wanted->second.tags}, {"stored", are_stored}});
      items_.emplace_back(std::move(item));
      for (const std::int64_t tag : wanted->second.tags) state_.runs.erase(tag);
      state_.wanted.erase(wanted);
    }
    runs.erase(runs.begin(), runs.begin() + static_cast<std::ptrdiff_t>(done));
  }

  bool empty() const { return items_.empty(); }
  Json take() {
    return Json::Object{{"items", std::move(items_)}, {"troubles", view_.workspace().crew().troubles()}};
  }

 private:
  Json::Object describe(const JobRow& run) {
    if (columns_.empty()) columns_ = result_columns(view_.database(), state_.simulator);
    Json::Object results;
    Cell cell;
    for (CellReader reader(run.text(JobRow::result)); reader.next(cell);)
      results.emplace_back(columns_.at(cell.column).name, cell.value());
    bytes_ += 200 + run.text(JobRow::result).size();
    const bool is_outdated = run.status() == Status::finished && !is_unchanged(view_, state_, run);
    return {{"status", std::string(is_outdated ? "changed" : name_of(run.status()))},
            {"error", text_or_null(run.text(JobRow::error))},
            {"seed", run.integer(JobRow::seed)},
            {"real_time", run.real(JobRow::real_time)},
            {"results", std::move(results)}};
  }

  const View& view_;
  EvaluatorState& state_;
  std::vector<ResultColumn> columns_;
  Json::Array items_;
  std::size_t bytes_ = 0;
};

/// Another evaluator that waits for the run inherits it.
void let_go(Change& change, Evaluators& evaluators, EvaluatorState& state, Id run, bool even_if_running) {
  const std::optional<JobRow> row = JobRow::find(change.database(), run);
  const bool is_own = state.wanted.extract(run).mapped().is_own;
  if (!is_own || !row || !is_pending(row->status())) return;
  if (row->status() == Status::running && !even_if_running) {
    state.wanted[run].is_own = true;
    return;
  }
  for (auto& [id, other] : evaluators.open) {
    if (const auto heir = other.wanted.find(run); heir != other.wanted.end()) {
      heir->second.is_own = true;
      return;
    }
  }
  change.cancel(row->ref());
}

Json identity_of(const Executable& simulator, const EvaluatorState& state,
                 const std::vector<const Host*>& hosts) {
  Json::Object definition = to_json(simulator.program);
  definition.emplace_back("support_input_json", simulator.reads_json);
  for (const Host* host : hosts) definition.emplace_back("setup", host->spec.setup);
  const jobs::Edition& edition = state.editions.front().second;
  // A hash, since a URL may hold a token.
  return Json::Object{{"definition", fmt::format("{:016x}", hash_bytes(Json(definition).dump()))},
                      {"version", edition.version},
                      {"files", to_json(edition.files)}};
}

}  // namespace

Json open_evaluator(Workspace& workspace, const Json& request) {
  const Fields fields(request, joined({{"simulator"}, Order::keys()}));
  const Catalog catalog = Snapshot(workspace).catalog();
  const Executable& simulator = catalog.simulator(fields.required("simulator"));
  const Order order = Order::usual(catalog, simulator).amended(catalog, simulator, fields);
  std::vector<const Host*> hosts = order.hosts(catalog, simulator);
  std::erase_if(hosts, [](const Host* host) { return !host->enabled || host->spec.max_jobs == 0; });
  if (hosts.empty())
    throw InputError("{} is disabled or allows no jobs", catalog.find_destination(order.destination)->name);

  EvaluatorState state{.simulator = simulator.key, .program = simulator.program};
  std::size_t slots = 0;
  for (const Host* host : hosts) {
    const jobs::Edition edition = workspace.crew().inspect(host->key, simulator.program);
    slots += jobs::slots_on(host->spec, edition.cores, order.resources_on(*host, simulator),
                            !simulator.program.call);
    state.editions.emplace_back(host->name, edition);
  }
  const Id id = Id::after({});
  Json reply = Json::Object{{"evaluator", id.text()},
                            {"slots", slots},
                            {"deterministic", simulator.is_deterministic},
                            {"parameter_definitions", to_json(simulator.parameters)},
                            {"identity", identity_of(simulator, state, hosts)}};
  Evaluators& evaluators = workspace.evaluators();
  const std::scoped_lock lock(evaluators.mutex);
  Change change(workspace);
  state.order = order.save(change.database(), change.catalog().simulator(simulator.id));
  change.commit();
  state.revision = revision(workspace);
  state.used_at = Clock::now();
  if (evaluators.open.size() >= Evaluators::most) evaluators.open.erase(evaluators.open.begin());
  evaluators.open.emplace(id, std::move(state));
  return reply;
}

Json order_evaluations(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"evaluator", "add", "drop", "close"});
  if (fields.list("add").size() > most_requests) throw InputError("add at most {} at a time", most_requests);
  constexpr std::array<std::string_view, 2> endings{"pause", "stop"};
  const std::optional<std::size_t> closing = fields.choice("close", endings);
  std::vector<std::int64_t> dropped;
  for (const Json& tag : fields.list("drop")) dropped.push_back(tag.integer());

  Evaluators& evaluators = workspace.evaluators();
  const std::scoped_lock lock(evaluators.mutex);
  EvaluatorState& state = state_in(evaluators, fields);
  Change change(workspace);
  const auto simulator = std::ranges::find(change.catalog().simulators, state.simulator, &Record::key);
  if (simulator == change.catalog().simulators.end()) throw InputError("the simulator has been removed");
  if (simulator->program != state.program && !fields.list("add").empty())
    throw InputError("the definition of {} has changed meanwhile", simulator->name);
  std::vector<std::tuple<std::int64_t, JobRef, bool>> added;
  for (const Json& each : fields.list("add")) {
    const Fields one(each, {"tag", "key", "parameters", "seed", "partners", "own"});
    const auto [run, is_own] = run_for(change, state, *simulator, one);
    added.emplace_back(each.at("tag").integer(), run, is_own);
  }

  std::vector<Id> stored;
  for (const auto& [tag, run, is_own] : added) {
    if (!state.runs.emplace(tag, run.id).second) continue;
    EvaluatorState::Wanted& wanted = state.wanted[run.id];
    if (run.status == Status::finished && wanted.tags.empty()) stored.push_back(run.id);
    wanted.tags.push_back(tag);
    wanted.is_own |= is_own;
  }
  for (const std::int64_t tag : dropped) {
    const auto run = state.runs.extract(tag);
    if (!run) continue;
    std::vector<std::int64_t>& tags = state.wanted.at(run.mapped()).tags;
    std::erase(tags, tag);
    if (tags.empty()) let_go(change, evaluators, state, run.mapped(), false);
  }
  std::vector<Id> rest;
  if (closing)
    std::ranges::transform(state.wanted, std::back_inserter(rest),
                           [](const auto& entry) { return entry.first; });
  for (const Id& run : rest) let_go(change, evaluators, state, run, endings.at(*closing) == "stop");
  Reply reply(change, state);
  reply.look_at(stored, true);
  state.to_look_at.insert(state.to_look_at.end(), stored.begin(), stored.end());
  if (closing) evaluators.open.erase(Id::parse(fields.required("evaluator")));
  try {
    change.commit();
  } catch (const std::exception&) {
    evaluators.open.erase(Id::parse(fields.required("evaluator")));  // It names runs that were not made.
    throw;
  }
  return reply.take();
}

Json await_evaluations(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"evaluator", "milliseconds"});
  const TimePoint deadline =
      Clock::now() +
      std::chrono::milliseconds(fields.count("milliseconds", 0, most_milliseconds).value_or(0));
  while (true) {
    std::uint64_t seen = 0;
    {
      const std::scoped_lock lock(workspace.evaluators().mutex);
      EvaluatorState& state = state_in(workspace.evaluators(), fields);
      seen = revision(workspace);
      if (const auto touches = workspace.journal().since(std::exchange(state.revision, seen))) {
        for (const Touch& touch : *touches) {
          if (state.wanted.contains(touch.job)) state.to_look_at.push_back(touch.job);
        }
      } else {
        for (const auto& [run, wanted] : state.wanted) state.to_look_at.push_back(run);
      }
      const Snapshot view(workspace);
      Reply reply(view, state);
      reply.look_at(state.to_look_at, false);
      if (!reply.empty() || Clock::now() >= deadline) return reply.take();
    }
    workspace.journal().await(seen, deadline);
  }
}

}  // namespace shoal::campaign
