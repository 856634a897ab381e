#include "study/propagation_table.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/spelling.hpp"

namespace shoal::study {
namespace {

using explore::Sampling;

constexpr std::size_t max_listed = 100;

/// One number, or a list of them.
Vector read_list(const Settings& table, std::string_view key) {
  Vector values = table.value(key).is_number() ? Vector{table.number(key)} : table.numbers(key);
  if (values.size() > max_listed) table.fail(key, fmt::format("may have at most {} entries", max_listed));
  return values;
}

/// The key holds one value for all outputs, or a table of values by their names.
template <class Value>
std::vector<Value> per_output(const Settings& table, std::string_view key,
                              const std::vector<std::string>& names, const Value& otherwise, auto read) {
  if (!table.value(key).is_object()) return std::vector<Value>(names.size(), read(table, key));
  const Settings named = table.table(key);
  const std::vector<std::string> given = named.keys();  // Matched exactly, since T and t may be two outputs.
  for (const std::string& name : given) {
    if (std::ranges::count(names, name) == 0)
      throw InputError("{}: {}", named.where(name),
                       unknown_name("key", name, std::vector<std::string_view>(names.begin(), names.end())));
  }
  std::vector<Value> values;
  values.reserve(names.size());
  for (const std::string& name : names)
    values.push_back(std::ranges::count(given, name) > 0 ? read(named, name) : otherwise);
  return values;
}

Sizes levels_up_to(const ProblemFile& file, std::size_t finest) {
  Sizes levels;
  for (std::size_t level = 0; level <= finest; ++level) {
    if (!file.problem.levels[level].is_cheap()) levels.push_back(level);
  }
  if (levels.size() < 2) throw InputError("mlmc needs two or more [[level]] tables that are no surrogates");
  return levels;
}

Vector read_costs(const Settings& table, const ProblemFile& file, const Sizes& used) {
  Vector costs = table.numbers("costs");
  const std::size_t levels = levels_up_to(file, file.problem.finest()).size();
  if (costs.size() != levels || std::ranges::min(costs) <= 0)
    table.fail("costs",
               fmt::format("needs {} numbers above 0: one for each level that is no surrogate", levels));
  costs.resize(used.size());
  return costs;
}

}  // namespace

PropagationTable::PropagationTable(const ProblemFile& file, const MethodFlags& flags,
                                   std::optional<double> tolerance_flag)
    : table(file, "propagate", explore::sampling_names,
            {"tolerance", "quantiles", "thresholds", "costs", "max_solves"}, flags),
      tolerance_flag(tolerance_flag),
      plan{.sampling = static_cast<Sampling>(table.method()), .levels = {table.level()}},
      omits_failures(table.omits_failures()) {
  if (tolerance_flag && !(*tolerance_flag > 0 && std::isfinite(*tolerance_flag)))
    throw InputError("--tolerance must be above 0, not {}", *tolerance_flag);
  const bool has_tolerance = tolerance_flag || table.with("tolerance");
  const bool multilevel = plan.sampling == Sampling::multilevel;
  plan.samples = table.samples(16, multilevel ? 32 : has_tolerance ? 256 : 1024, explore::Solver::max_solves);
  if (multilevel) {
    if (!has_tolerance) throw InputError("mlmc needs --tolerance, or a tolerance in [propagate]");
    plan.levels = levels_up_to(file, plan.levels.back());
    if (const Settings* given = table.with("costs")) plan.costs = read_costs(*given, file, plan.levels);
  }
  const Settings* limit = table.with("max_solves");
  plan.max_solves = limit ? limit->count("max_solves", 16, explore::Solver::max_solves)
                          : std::max(plan.max_solves, plan.samples * (2 * plan.levels.size() - 1));
  if (const Settings* given = table.with("quantiles")) {
    probabilities = read_list(*given, "quantiles");
    if (!std::ranges::all_of(probabilities, [](double p) { return p > 0 && p < 1; }))
      given->fail("quantiles", "each must lie between 0 and 1");
  }
}

void PropagationTable::read_for_outputs(const std::vector<std::string>& names) {
  if (tolerance_flag) {
    plan.tolerances.assign(names.size(), *tolerance_flag);
  } else if (const Settings* given = table.with("tolerance")) {
    plan.tolerances =
        per_output(*given, "tolerance", names, infer::infinity, std::mem_fn(&Settings::positive));
  }
  const Settings* given = table.with("thresholds");
  thresholds = given ? per_output(*given, "thresholds", names, Vector{}, read_list) : Vectors(names.size());
}

}  // namespace shoal::study
