#include "campaign/aims.hpp"

#include <algorithm>
#include <cmath>

#include "campaign/cells.hpp"
#include "campaign/inputs.hpp"
#include "campaign/moments.hpp"
#include "campaign/operations.hpp"
#include "campaign/results.hpp"
#include "campaign/selection.hpp"
#include "core/spelling.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t most_runs = 5'000'000;
constexpr std::size_t usual_max_runs = 1000;
constexpr std::size_t most_listed = 10'000;

Aim::Target read_target(const std::string& name, const Json& given) {
  std::string text = text_of(given);
  const bool is_relative = text.ends_with('%');
  if (is_relative) text.pop_back();
  const double error = decimal_in(text).value_or(0);
  if (error <= 0)
    throw InputError("target_se: {:.60} needs a positive number, or a share of the mean such as 2%", name);
  return {name, is_relative ? error / 100 : error, is_relative};
}

std::optional<std::size_t> column_of(const View& view, const Executable& simulator, std::string_view name) {
  const auto find = [&](std::string_view key) {
    return view.database().integer(
        "SELECT number FROM result_columns WHERE executable = ? AND name = ? AND numeric",
        {simulator.key, key});
  };
  const auto exact = find(name);
  return exact || !name.starts_with("r.") ? exact : find(name.substr(2));
}

double allowed_error(const Aim::Target& target, const Moments& sample) {
  return target.error * (target.is_relative ? std::abs(sample.mean().value_or(NAN)) : 1);
}

/// How a set stands against its aim.
struct Standing {
  Key key;
  Aim aim;
  Key order;
  std::size_t runs_left;
  Counts counts;
  bool was_cancelled = false;
  std::vector<Moments> samples;

  static std::optional<Standing> of(const View& view, const Executable& simulator, const Id& set) {
    auto& row = view.database().query(
        "SELECT key, body, order_key, runs_left, created_at FROM aimed_sets JOIN aims ON key = aim "
        "WHERE simulator = ? AND set_id = ?",
        {simulator.key, set});
    if (!row.step()) return std::nullopt;
    const Json body = Json::parse(row.text(1));
    Standing standing{row.integer(0), Aim::in(Fields(body, Aim::keys())).value(), row.integer(2),
                      static_cast<std::size_t>(row.integer(3))};
    const double since = row.real(4);
    std::vector<std::optional<std::size_t>> columns;
    columns.reserve(standing.aim.targets.size());
    for (const Aim::Target& target : standing.aim.targets)
      columns.push_back(column_of(view, simulator, target.result));
    standing.samples.resize(columns.size());
    // The newest come first, so that a set with pending runs costs one row.
    auto& run = view.database().query(
        "SELECT status, included_at, result FROM jobs WHERE executable = ? AND set_id = ? ORDER BY id DESC",
        {simulator.key, set});
    while (standing.counts.pending() == 0 && run.step()) {
      const auto status = static_cast<Status>(run.integer(0));
      ++standing.counts[status];
      standing.was_cancelled |= status == Status::cancelled && run.real(1) >= since;
      for (std::size_t i = 0; status == Status::finished && i < columns.size(); ++i) {
        const std::optional<Cell> cell = columns[i] ? find_cell(run.text(2), *columns[i]) : std::nullopt;
        if (cell && cell->is_number()) standing.samples[i].add(cell->number());
      }
    }
    return standing;
  }

  std::size_t runs() const { return counts.total(); }
  std::size_t max_runs() const { return aim.max_runs.value_or(aim.budget ? most_runs : usual_max_runs); }

  /// By what factor the number of runs must grow. NaN if that cannot be told.
  double shortfall() const {
    double worst = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double error = samples[i].standard_error().value_or(NAN);
      if (!std::isfinite(error)) return NAN;
      if (error > 0) worst = std::max(worst, std::pow(error / allowed_error(aim.targets[i], samples[i]), 2));
    }
    return worst;
  }

  /// Why a set that has missed its target gets no more runs. Empty if nothing stands in the way.
  std::string_view obstacle() const {
    if (was_cancelled) return "runs were cancelled";
    if (std::ranges::any_of(samples, [](const Moments& sample) { return sample.count() < 2; }))
      return "fewer than two runs gave the result";
    if (std::isnan(shortfall())) return "a result is not finite";
    if (runs() >= max_runs()) return "it has the most runs that a set may have";
    return runs_left == 0 ? "the budget is spent" : "";
  }

  /// At most double, since a spread from few runs is uncertain and the sets share the budget. At least a
  /// twentieth more, so that a near miss does not cost many rounds.
  std::size_t runs_to_add() const {
    if (counts.pending() > 0 || shortfall() <= 1 || !obstacle().empty()) return 0;
    const double wanted = std::ceil(static_cast<double>(runs()) * std::clamp(shortfall() - 1, 0.05, 1.0));
    return std::min({static_cast<std::size_t>(wanted), max_runs() - runs(), runs_left});
  }
};

Json describe_miss(const View& view, const Executable& simulator, const Id& set, const Standing& standing) {
  Json::Object results;
  for (std::size_t i = 0; const Moments& sample : standing.samples) {
    const Aim::Target& target = standing.aim.targets[i++];
    results.emplace_back(target.result, Json::Object{{"mean", sample.mean()},
                                                     {"se", sample.standard_error()},
                                                     {"n", sample.count()},
                                                     {"target", allowed_error(target, sample)}});
  }
  const std::string_view obstacle = standing.obstacle();
  return Json::Object{
      {"set", set.text()},
      {"parameters", named_values(simulator.parameters, set_parameters(view, simulator, set))},
      {"runs", standing.runs()},
      {"reason", std::string(obstacle.empty() ? "runs were removed" : obstacle)},
      {"results", std::move(results)}};
}

void check_names(const View& view, const Executable& simulator, const Aim& aim) {
  const std::vector<ResultColumn> columns = result_columns(view.database(), simulator.key);
  Keys names;
  for (const ResultColumn& column : columns) {
    if (column.is_numeric) names.emplace_back(column.name);
  }
  for (const Aim::Target& target : aim.targets) {
    if (!names.empty() && !column_of(view, simulator, target.result))
      throw InputError("target_se: {}", unknown_name("numeric result", target.result, names));
  }
}

}  // namespace

std::optional<Aim> Aim::in(const Fields& request) {
  Aim aim{.max_runs = request.count("max_runs", 2, most_runs),
          .budget = request.count("budget", 2, most_runs)};
  for (const auto& [name, given] : request.members("target_se"))
    aim.targets.push_back(read_target(name, given));
  if (!aim.targets.empty()) return aim;
  if (aim.max_runs || aim.budget) throw InputError("a budget and max_runs need a target_se");
  return std::nullopt;
}

std::size_t take_aim(Change& change, const Executable& simulator, const std::vector<Id>& sets,
                     const Fields& request, Key order) {
  const Aim aim = Aim::in(request).value();
  check_names(change, simulator, aim);
  std::size_t left = aim.budget.value_or(most_runs);
  for (const Id& set : sets) left -= std::min<std::size_t>(left, change.counts(simulator, set).total());
  const Json body = Json::Object{
      {"target_se", request.members("target_se")}, {"max_runs", aim.max_runs}, {"budget", aim.budget}};
  const auto key = change.database().integer(
      "INSERT INTO aims (body, order_key, runs_left, created_at) VALUES (?, ?, ?, ?) RETURNING key",
      {body.dump(), order, left, change.time()});
  std::size_t added = 0;
  for (const Id& set : sets) {
    change.database().run("INSERT OR REPLACE INTO aimed_sets VALUES (?, ?, ?)", {simulator.key, set, key});
    added += add_runs_for_aim(change, simulator, set);
  }
  return added;
}

std::size_t add_runs_for_aim(Change& change, const Executable& simulator, const Id& set) {
  const std::optional<Standing> standing = Standing::of(change, simulator, set);
  const std::size_t count = standing ? standing->runs_to_add() : 0;
  if (count == 0) return 0;
  fill_set(change, simulator, set, standing->runs() + count, standing->order);
  change.database().run("UPDATE aims SET runs_left = runs_left - ? WHERE key = ?", {count, standing->key});
  return count;
}

Json list_targets(Workspace& workspace, const Json& request) {
  const Fields fields(request, {"simulator", "sets"});
  const Snapshot view(workspace);
  const Executable& simulator = view.catalog().simulator(fields.text("simulator"));
  std::vector<Id> sets = ids_in(fields, "sets");
  auto& row = view.database().query("SELECT set_id FROM aimed_sets WHERE simulator = ?", {simulator.key});
  while (!fields.has("sets") && row.step()) sets.push_back(Id::stored(row.text(0)));

  std::size_t met = 0, missed = 0, pending = 0;
  Json::Array items;
  for (const Id& set : sets) {
    const std::optional<Standing> standing = Standing::of(view, simulator, set);
    if (!standing || standing->runs() == 0) continue;  // The set may have been removed.
    if (standing->counts.pending() > 0) {
      ++pending;
    } else if (standing->shortfall() <= 1) {
      ++met;
    } else if (++missed <= most_listed) {
      items.push_back(describe_miss(view, simulator, set, *standing));
    }
  }
  return Json::Object{{"met", met}, {"missed", missed}, {"pending", pending}, {"items", std::move(items)}};
}

}  // namespace shoal::campaign
