#include "campaign/selection.hpp"

#include <algorithm>

#include "campaign/filters.hpp"
#include "campaign/inputs.hpp"
#include "campaign/operations.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t max_conditions = 100;

/// Walks through an executable's jobs beside a walk through the sets.
class JobCursor {
 public:
  JobCursor(store::Database& database, Key executable, Selection::Detail detail)
      : executable_(executable),
        row_(database.prepare(
            fmt::format("SELECT {} FROM jobs WHERE executable = ? AND (set_id, id) > (?, ?) "
                        "ORDER BY set_id, id",
                        detail == Selection::Detail::whole ? SHOAL_WHOLE_JOB : SHOAL_BRIEF_JOB))) {}

  /// Moves on to the set's first job after `job`.
  void reach(const Id& set, const Id& job) {
    constexpr int steps_per_seek = 8;
    for (int steps = 0; has_started_ && has_row_ && set_ < set && steps < steps_per_seek; ++steps) advance();
    if (has_started_ && (!has_row_ || set_ >= set)) return;
    row_.bind({executable_, set, job});
    has_started_ = true;
    advance();
  }

  void advance() {
    has_row_ = row_.step();
    set_ = has_row_ ? row_.text(JobRow::set_id) : "";
  }

  bool is_in(const Id& set) const { return set_ == std::string_view(set); }
  bool is_done() const { return !has_row_; }
  JobRow row() const { return JobRow(row_); }

 private:
  Key executable_;
  store::Statement row_;
  bool has_started_ = false;
  bool has_row_ = false;
  std::string_view set_;
};

const Executable& named_executable(const View& view, const Fields& request) {
  const Catalog& catalog = view.catalog();
  if (request.has("analyzer"))
    return catalog.analyzer(request.required("analyzer"), request.text("simulator"));
  if (request.has("simulator")) return catalog.simulator(request.required("simulator"));
  if (request.list("sets").empty()) return catalog.simulator("");
  return simulator_with_set(view, Id::parse(text_of(request.list("sets").front())));
}

}  // namespace

std::vector<Id> ids_in(const Fields& request, std::string_view key) {
  std::vector<Id> ids;
  for (const Json& id : request.list(key)) ids.push_back(Id::parse(text_of(id)));
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

Json sets_of(const std::vector<JobRef>& jobs) {
  Json::Array sets;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (i == 0 || jobs[i].set != jobs[i - 1].set) sets.emplace_back(jobs[i].set.text());
  }
  return sets;
}

JobRow job_row(const View& view, const Id& id) {
  if (const std::optional<JobRow> row = JobRow::find(view.database(), id)) return *row;
  throw NotFound("no run or analysis has the id {}", id.text());
}

const Executable& simulator_with_set(const View& view, const Id& set) {
  for (const Executable& simulator : view.catalog().simulators) {
    if (view.database().integer("SELECT 1 FROM sets WHERE simulator = ? AND id = ?", {simulator.key, set})) {
      return simulator;
    }
  }
  throw NotFound("no parameter set has the id {}", set.text());
}

Keys Selection::keys() {
  return {"simulator", "analyzer", "ids",         "sets",  "run",
          "status",    "version",  "not_version", "where", "filter"};
}

std::vector<Selection> Selection::all_in(const View& view, const Fields& request) {
  if (request.list("ids").empty()) return {Selection(view, named_executable(view, request), request)};
  std::vector<Key> keys;
  for (const Id& id : ids_in(request, "ids")) {
    const Key key = job_row(view, id).integer(JobRow::executable);
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  std::vector<Selection> selections;
  for (const Key key : keys) {
    const Selection& selection = selections.emplace_back(view, view.catalog().executable(key), request);
    if (!request.has("analyzer") && !request.has("simulator")) continue;
    const Executable& named = named_executable(view, request);
    if (named.key != key && named.key != selection.simulator().key) {
      throw InputError("an id belongs to {}, not to {}", selection.executable().name, named.name);
    }
  }
  return selections;
}

Selection Selection::only_in(const View& view, const Fields& request) {
  std::vector<Selection> selections = all_in(view, request);
  if (selections.size() > 1) throw InputError("the ids must all belong to one simulator, or to one analyzer");
  return std::move(selections.front());
}

Selection::Selection(const View& view, const Executable& executable, const Fields& request)
    : view_(&view), executable_(&executable) {
  if (request.has("sets")) {
    criteria_.sets = ids_in(request, "sets");
    for (const Id& set : *criteria_.sets) set_parameters(view, simulator(), set);
  }
  if (request.has("ids")) {
    criteria_.ids.emplace();
    for (const Id& id : ids_in(request, "ids")) {
      const JobRef job = job_row(view, id).ref();
      if (job.executable == executable.key) criteria_.ids->emplace_back(job.set, id);
    }
    std::ranges::sort(*criteria_.ids);
  }
  if (request.has("run")) {
    if (request.has("ids") || !executable.is_analyzer())
      throw InputError("run needs an analyzer, and no ids");
    const JobRef run = job_row(view, Id::parse(request.text("run"))).ref();
    auto& row = view.database().query(
        "SELECT id FROM jobs INDEXED BY jobs_by_run WHERE run_id = ? AND executable = ? ORDER BY id",
        {run.id, executable.key});
    for (criteria_.ids.emplace(); row.step();) criteria_.ids->emplace_back(run.set, Id::stored(row.text(0)));
  }
  for (const std::string& name : request.texts("status"))
    criteria_.statuses.set(place_among("status", name, status_names));
  if (criteria_.statuses.none()) criteria_.statuses.set();
  if (request.has("version")) criteria_.version = text_of(*request.find("version"));
  if (request.has("not_version")) criteria_.unwanted_version = text_of(*request.find("not_version"));
  if (request.list("where").size() > max_conditions)
    throw InputError("there may be at most {} conditions", max_conditions);
  std::vector<std::string> texts = request.texts("where");
  if (request.has("filter"))
    std::ranges::move(filter_conditions(view, simulator(), request.required("filter")),
                      std::back_inserter(texts));
  for (const std::string& text : texts) {
    Condition condition(view, executable, text);
    (condition.source() == Condition::Source::set ? criteria_.set_conditions : criteria_.job_conditions)
        .push_back(std::move(condition));
  }
}

void Selection::keep_only(std::initializer_list<Status> statuses) {
  decltype(criteria_.statuses) kept;
  for (const Status status : statuses) kept.set(number(status));
  criteria_.statuses &= kept;
}

void Selection::start_after(const Id& set, const Id& job) {
  after_ = {set, job};
}

void Selection::for_each(Detail detail, const Visitor& visit) const {
  if (criteria_.ids) {
    for (const auto& place : *criteria_.ids) {
      if (place <= after_ || (criteria_.sets && !std::ranges::binary_search(*criteria_.sets, place.first)))
        continue;
      const std::string parameters = set_parameters(*view_, simulator(), place.first);
      const SetRow set{place.first, parameters};
      const JobRow job = job_row(*view_, place.second);
      if (takes(set) && takes(job) && !visit(set, job)) return;
    }
    return;
  }
  // The tallies may tell that a pass over a million rows would find nothing.
  const Counts counts = view_->counts(*executable_);
  std::int64_t candidates = 0;
  for (std::size_t i = 0; i < criteria_.statuses.size(); ++i)
    candidates += criteria_.statuses[i] ? counts[static_cast<Status>(i)] : 0;
  if (candidates == 0) return;

  const auto is_on_row = [](const Condition& condition) {
    return condition.source() == Condition::Source::job;
  };
  if (executable_->is_analyzer() || std::ranges::any_of(criteria_.job_conditions, is_on_row))
    detail = Detail::whole;
  JobCursor cursor(view_->database(), executable_->key, detail);
  scan_sets([&](const SetRow& set) {
    for (cursor.reach(set.id, set.id == after_.first ? after_.second : Id()); cursor.is_in(set.id);
         cursor.advance()) {
      if (takes(cursor.row()) && !visit(set, cursor.row())) return false;
    }
    return !cursor.is_done();
  });
}

void Selection::for_each_set(const std::function<bool(const SetRow&)>& visit) const {
  if (!criteria_.job_conditions.empty()) throw InputError("sets can be chosen only by their parameters");
  scan_sets([&](const SetRow& set) { return set.id == after_.first || visit(set); });
}

std::vector<JobRef> Selection::refs() const {
  std::vector<JobRef> refs;
  for_each(Detail::whole, [&](const SetRow&, const JobRow& job) {
    refs.push_back(job.ref());
    return true;
  });
  return refs;
}

void Selection::scan_sets(const std::function<bool(const SetRow&)>& visit) const {
  const auto offer = [&](const SetRow& set) { return !takes(set) || visit(set); };
  if (criteria_.sets) {
    for (const Id& id : *criteria_.sets) {
      if (id >= after_.first && !offer({id, set_parameters(*view_, simulator(), id)})) return;
    }
    return;
  }
  store::Statement row = view_->database().prepare(
      "SELECT id, parameters FROM sets WHERE simulator = ? AND id >= ? ORDER BY id");
  row.bind({simulator().key, after_.first});
  while (row.step() && offer({Id::stored(row.text(0)), row.text(1)})) continue;
}

bool Selection::takes(const SetRow& set) const {
  return std::ranges::all_of(criteria_.set_conditions, [&](const Condition& condition) {
    return condition.holds_for_set(set.parameters);
  });
}

bool Selection::takes(const JobRow& job) const {
  const bool is_superseded = executable_->is_analyzer() && job.integer(JobRow::superseded) != 0;
  return criteria_.takes(job.status(), is_superseded) &&
         (!criteria_.has_versions() || criteria_.takes_version(job.text(JobRow::version))) &&
         std::ranges::all_of(criteria_.job_conditions,
                             [&](const Condition& condition) { return condition.holds_for_job(job); });
}

}  // namespace shoal::campaign
