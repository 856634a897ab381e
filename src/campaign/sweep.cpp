#include <algorithm>
#include <unordered_set>

#include "campaign/aims.hpp"
#include "campaign/edits.hpp"
#include "campaign/grid.hpp"
#include "campaign/inputs.hpp"
#include "campaign/operations.hpp"
#include "campaign/selection.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t max_runs = 5'000'000;

/// The runs that each set should have: so many, or one with each of these seeds.
struct Replicas {
  std::size_t count = 1;
  std::vector<std::int64_t> seeds;
};

Replicas replicas_in(const Fields& request, const Executable& simulator) {
  const std::optional<std::size_t> count = request.count("runs", 0, max_runs);
  if (const std::optional<Aim> aim = Aim::in(request)) {
    if (request.has("seeds") || request.flag("same_seeds"))
      throw InputError("a sweep with a target_se chooses its own seeds");
    const std::size_t first = count.value_or(std::min(Aim::first_runs, aim->max_runs.value_or(max_runs)));
    if (first < 2 || first > aim->max_runs.value_or(max_runs))
      throw InputError("with a target_se, the first runs must number from 2 to max_runs");
    return {first};
  }
  Replicas replicas{count.value_or(1)};
  std::unordered_set<std::int64_t> taken;
  for (const std::string& text : request.texts("seeds")) {
    const Parameter seed{.key = "seeds", .type = Parameter::Type::integer};
    for (const Json& value : expand(seed, text)) {
      if (taken.insert(value.integer()).second) replicas.seeds.push_back(value.integer());
    }
  }
  if (!replicas.seeds.empty()) {
    if (count && *count != replicas.seeds.size()) {
      throw InputError("{} seeds cannot make {} runs; leave the number of runs out", replicas.seeds.size(),
                       *count);
    }
    replicas.count = replicas.seeds.size();
  }
  // Hashed, because some generators give related streams for neighbouring seeds.
  for (std::int64_t n = 1; request.flag("same_seeds") && replicas.seeds.size() < replicas.count; ++n) {
    const std::int64_t seed = simulator.sequential_seed ? n : seed_from(std::to_string(n));
    if (taken.insert(seed).second) replicas.seeds.push_back(seed);
  }
  return replicas;
}

/// Adds what is missing, set by set.
class Sweeper {
 public:
  Sweeper(Change& change, const Executable& simulator, const Fields& request)
      : change_(change),
        simulator_(simulator),
        replicas_(replicas_in(request, simulator)),
        reorders_(Order::is_given_in(request) && !request.flag("only_new")) {
    const Order order = Order::usual(change.catalog(), simulator);
    if (replicas_.count > 0)
      order_ = order.amended(change.catalog(), simulator, request).save(change.database(), simulator);
    had_sets_ = change.set_count(simulator) > 0;
  }

  Sweeper(Change& change, const Executable& simulator, std::size_t runs, Key order)
      : change_(change), simulator_(simulator), replicas_{runs}, reorders_(false), order_(order) {}

  /// From now on, the finished runs of each set that grows are judged.
  void mind(Edits& edits) {
    if (order_ == 0) return;
    edits_ = &edits;
    edits.ask_only(Order::load(change_.database(), order_).hosts(change_.catalog(), simulator_));
  }
  std::size_t outdated_runs() const { return outdated_runs_; }

  void expect_sets(std::size_t count) const {
    if (count * replicas_.count > max_runs) {
      throw InputError("{} sets of {} runs pass the limit of {} runs in one sweep", count, replicas_.count,
                       max_runs);
    }
  }

  void add_point(std::string_view parameters) {
    if (had_sets_) {
      auto& row = change_.database().query("SELECT id FROM sets WHERE simulator = ? AND parameters = ?",
                                           {simulator_.key, store::Blob{parameters}});
      if (row.step()) {
        add_set(Id::stored(row.text(0)));
        return;
      }
    }
    const Id set = change_.add_set(simulator_, parameters);
    if (!set) return;  // The point came twice.
    if (!first_new_set_) first_new_set_ = set;
    ++new_sets_;
    sets_.emplace_back(set.text());
    seeds_.clear();
    add_runs(set, 0);
  }

  void add_set(const Id& set) {
    if ((first_new_set_ && set >= first_new_set_) || !old_sets_.insert(set).second) return;
    sets_.emplace_back(set.text());
    if (replicas_.count == 0) return;
    seeds_.clear();
    std::size_t existing = 0;
    std::vector<JobRef> waiting;
    auto& row = change_.database().query(
        "SELECT seed, status, id, order_key FROM jobs WHERE executable = ? AND set_id = ?",
        {simulator_.key, set});
    for (; row.step(); ++existing) {
      seeds_.insert(row.integer(0));
      if (reorders_ && row.integer(1) == number(Status::created)) {
        waiting.push_back({.executable = simulator_.key,
                           .set = set,
                           .id = Id::stored(row.text(2)),
                           .order = row.integer(3)});
      }
    }
    for (JobRef& run : waiting) change_.reorder(run, order_);
    const std::size_t before = new_runs_;
    add_runs(set, existing);
    if (existing > 0 && new_runs_ > before) judge_runs(set);
  }

  void aim(const Fields& request, const Aim& aim) {
    if (const std::size_t first = sets_.size() * replicas_.count; first > aim.budget.value_or(first)) {
      throw InputError("{} sets of {} first runs pass the budget of {}", sets_.size(), replicas_.count,
                       *aim.budget);
    }
    std::vector<Id> sets;
    for (const Json& set : sets_) sets.push_back(Id::stored(set.string()));
    std::vector<std::int64_t> before;
    before.reserve(sets.size());
    for (const Id& set : sets) before.push_back(change_.counts(simulator_, set).total());
    new_runs_ += take_aim(change_, simulator_, sets, request, order_);
    aimed_runs_ = 0;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      const std::int64_t count = change_.counts(simulator_, sets[i]).total();
      *aimed_runs_ += count;
      if (count > before[i]) judge_runs(sets[i]);
    }
  }

  Json::Object reply() {
    const std::size_t runs = aimed_runs_.value_or(sets_.size() * replicas_.count);
    Json::Object reply{
        {"simulator", simulator_.name}, {"new_sets", new_sets_}, {"runs", runs}, {"new_runs", new_runs_}};
    reply.emplace_back("sets", std::move(sets_));
    return reply;
  }

 private:
  void judge_runs(const Id& set) {
    if (!edits_) return;
    auto& rows = change_.database().query("SELECT " SHOAL_WHOLE_JOB
                                          " FROM jobs WHERE executable = ? AND set_id = ? AND status = ?",
                                          {simulator_.key, set, number(Status::finished)});
    while (rows.step()) outdated_runs_ += edits_->judge(simulator_, JobRow(rows)).changes.empty() ? 0 : 1;
  }

  void add_runs(const Id& set, std::size_t existing) {
    const auto add = [&](const Id& id, std::int64_t seed) {
      if (!seeds_.insert(seed).second) return false;
      change_.add_job({.executable = simulator_.key, .set = set, .id = id, .order = order_}, {.seed = seed});
      ++new_runs_;
      return true;
    };
    for (const std::int64_t seed : replicas_.seeds) add(change_.new_id(), seed);
    for (std::int64_t lowest = 1; replicas_.seeds.empty() && existing < replicas_.count; ++lowest) {
      const Id id = change_.new_id();
      existing += add(id, simulator_.sequential_seed ? lowest : seed_from(id)) ? 1 : 0;
    }
  }

  Change& change_;
  const Executable& simulator_;
  const Replicas replicas_;
  const bool reorders_;
  bool had_sets_ = false;
  Key order_ = 0;
  Json::Array sets_;
  Id first_new_set_;
  std::unordered_set<Id, Id::Hash> old_sets_;
  std::unordered_set<std::int64_t> seeds_;  // Of the set at hand.
  std::size_t new_sets_ = 0;
  std::size_t new_runs_ = 0;
  std::optional<std::size_t> aimed_runs_;
  Edits* edits_ = nullptr;
  std::size_t outdated_runs_ = 0;
};

Json sweep_in(Change& change, Edits& edits, const Fields& fields) {
  const Executable& simulator = change.catalog().simulator(fields.text("simulator"));
  Sweeper sweeper(change, simulator, fields);
  // Guests may ask for a dry run, so it must not start a version command.
  if ((fields.flag("check_model") || fields.flag("same_model")) && !fields.flag("dry_run"))
    sweeper.mind(edits);
  if (fields.has("sets")) {
    if (fields.has("points") || Design::in(fields) || !fields.members("ranges").empty() ||
        !fields.members("values").empty() || !fields.members("fixed").empty()) {
      throw InputError("give either sets or values of parameters");
    }
    sweeper.expect_sets(fields.list("sets").size());
    for (const Id& set : ids_in(fields, "sets")) {
      set_parameters(change, simulator, set);
      sweeper.add_set(set);
    }
  } else {
    const Grid grid(simulator.parameters, fields);
    sweeper.expect_sets(grid.size());
    grid.for_each([&](std::string_view parameters) { sweeper.add_point(parameters); });
  }
  if (const std::optional<Aim> aim = Aim::in(fields)) sweeper.aim(fields, *aim);
  if (const std::size_t count = sweeper.outdated_runs(); count > 0 && !fields.flag("same_model")) {
    throw InputError(
        "{0} has changed since it made {1} finished run{2} in the sets that this sweep adds to, so their "
        "means would mix old and new. Changed: {3}. Replace the old runs with `shoal redo {0} --outdated`, "
        "or add --same-model if it still computes the same",
        simulator.name, count, count == 1 ? "" : "s", edits.changes());
  }
  edits.accept(simulator);
  Json::Object reply = sweeper.reply();
  if (const Json hosts = edits.silent_hosts(); !hosts.array().empty())
    reply.emplace_back("unchecked_hosts", hosts);
  if (!fields.flag("dry_run")) change.commit();
  return reply;
}

}  // namespace

void fill_set(Change& change, const Executable& simulator, const Id& set, std::size_t count, Key order) {
  Sweeper(change, simulator, count, order).add_set(set);
}

Json sweep(Workspace& workspace, const Json& request) {
  const Fields fields(request, joined({{"simulator", "sets", "runs", "seeds", "same_seeds", "dry_run",
                                        "only_new", "check_model", "same_model"},
                                       Grid::keys(),
                                       Design::keys(),
                                       Aim::keys(),
                                       Order::keys()}));
  return Edits::with(workspace,
                     [&](Change& change, Edits& edits) { return sweep_in(change, edits, fields); });
}

}  // namespace shoal::campaign
