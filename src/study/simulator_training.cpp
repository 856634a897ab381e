#include "study/simulator_training.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "jobs/model_call.hpp"
#include "study/simulator_table.hpp"

namespace shoal::study {
namespace {

using Rows = std::vector<const Json*>;

constexpr std::size_t most_points = 1024;  // Beyond that, a fit takes longer than replicates are worth.

/// The keys of the columns that begin with the prefix.
std::vector<std::string> keys_under(const Json& row, std::string_view prefix) {
  std::vector<std::string> keys;
  for (const auto& [name, value] : row.object()) {
    if (name.starts_with(prefix)) keys.push_back(name.substr(prefix.size()));
  }
  return keys;
}

void check_known(std::string& name, std::string_view prefix, std::string_view what,
                 const std::vector<std::string>& known) {
  if (std::ranges::count(known, name) == 0 && name.starts_with(prefix)) name.erase(0, prefix.size());
  if (std::ranges::count(known, name) == 0)
    throw InputError("{}",
                     unknown_name(what, name, std::vector<std::string_view>(known.begin(), known.end())));
}

bool varies(const Rows& rows, const std::string& column) {
  return std::ranges::any_of(rows,
                             [&](const Json* row) { return row->at(column) != rows.front()->at(column); });
}

std::vector<std::string> choose_inputs(const Rows& rows, std::vector<std::string> inputs) {
  const std::vector<std::string> keys = keys_under(*rows.front(), "p.");
  const bool are_named = !inputs.empty();
  for (std::string& name : inputs) check_known(name, "p.", "parameter", keys);
  for (const std::string& key : keys) {
    const bool is_number =
        std::ranges::all_of(rows, [name = "p." + key](const Json* row) { return row->at(name).is_number(); });
    const auto times = std::ranges::count(inputs, key);
    if (times > 1 || (times == 1 && !is_number))
      throw InputError("the input {} must be a number, and named once", key);
    if (times == 1 || !varies(rows, "p." + key)) continue;
    if (are_named || !is_number)
      throw InputError("the parameter {0} varies but is no input; pick one value with --where {0}=VALUE",
                       key);
    inputs.push_back(key);
  }
  if (inputs.empty()) throw InputError("no numeric parameter varies among the finished runs");
  return inputs;
}

bool holds_numbers(const Json& value) {
  return value.is_number() ||
         (value.is_array() && !value.array().empty() && std::ranges::all_of(value.array(), &Json::is_number));
}

jobs::ResultKeys choose_outputs(const Rows& rows, std::vector<std::string> outputs) {
  const std::vector<std::string> known = keys_under(*rows.front(), "r.");
  jobs::ResultKeys keys;
  const bool are_named = !outputs.empty();
  if (!are_named) outputs = known;
  for (std::string& name : outputs) {
    check_known(name, "r.", "result", known);
    const std::string column = "r." + name;
    const auto first =
        std::ranges::find_if(rows, [&](const Json* row) { return holds_numbers(row->at(column)); });
    if (first == rows.end() && are_named) throw InputError("the result {} holds no numbers", name);
    if (first == rows.end()) continue;
    const Json& value = (*first)->at(column);
    keys.push_back({name, value.is_array() ? std::optional(value.array().size()) : std::nullopt});
  }
  if (keys.empty()) throw InputError("the finished runs have no result that holds numbers");
  return keys;
}

std::optional<Vector> values_in(const Json& row, const jobs::ResultKeys& keys) {
  Vector values;
  for (const jobs::ResultKey& key : keys) {
    const Json& value = row.at("r." + key.name);
    if (!holds_numbers(value)) return std::nullopt;
    const Json::Array items = value.is_array() ? value.array() : Json::Array{value};
    if (items.size() != key.numbers()) return std::nullopt;
    for (const Json& item : items) values.push_back(item.number());
  }
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); })
             ? std::optional(values)
             : std::nullopt;
}

Vector mean_of(std::span<const Vector> runs) {
  Vector mean(runs.front().size());
  for (const Vector& run : runs) {
    for (std::size_t k = 0; k < run.size(); ++k) mean[k] += run[k] / static_cast<double>(runs.size());
  }
  return mean;
}

Vector pooled_sd(const std::map<Vector, Vectors>& sets) {
  Vector squares(sets.begin()->second.front().size());
  std::size_t freedom = 0;
  for (const auto& [point, runs] : sets) {
    const Vector mean = mean_of(runs);
    for (const Vector& run : runs) {
      for (std::size_t k = 0; k < run.size(); ++k) squares[k] += (run[k] - mean[k]) * (run[k] - mean[k]);
    }
    freedom += runs.size() - 1;
  }
  for (double& sum : squares) sum = std::sqrt(sum / static_cast<double>(freedom));
  return freedom > 0 ? squares : Vector{};
}

std::size_t points_from(std::size_t runs, std::size_t per_point) {
  return std::max<std::size_t>(1, runs / per_point);
}

}  // namespace

StoredRuns StoredRuns::from(const Json::Array& rows, std::vector<std::string> inputs,
                            std::vector<std::string> outputs) {
  StoredRuns stored;
  Rows finished;
  for (const Json& row : rows) {
    const std::string& status = row.at("status").string();
    status == "finished" ? finished.push_back(&row)
                         : static_cast<void>(++(status == "failed" ? stored.failed : stored.unfinished));
  }
  if (finished.empty()) throw InputError("none of the {} chosen runs has finished", rows.size());
  if (varies(finished, "version"))
    throw InputError(
        "the runs are of several versions; pick one with --version, as `shoal simulator show` lists them");
  inputs = choose_inputs(finished, std::move(inputs));
  const jobs::ResultKeys keys = choose_outputs(finished, std::move(outputs));

  std::map<Vector, Vectors> sets;
  // Studies with one --seed repeat each other's runs. Such a copy is no replicate, and would hide the noise.
  std::set<std::tuple<Vector, std::int64_t, Vector>> seen;
  for (const Json* row : finished) {
    const std::optional<Vector> values = values_in(*row, keys);
    ++(values ? stored.used : stored.lacking);
    Vector point;
    for (const std::string& key : inputs) point.push_back(row->at("p." + key).number());
    if (values && seen.emplace(point, row->at("seed").integer(), *values).second)
      sets[point].push_back(*values);
  }
  if (sets.size() < 2) throw InputError("a surrogate needs results for at least 2 sets, not {}", sets.size());
  stored.sets = sets.size();
  stored.noise = pooled_sd(sets);
  // Copies of one result would predict each other, and make the leave-one-out error look like nothing.
  if (std::ranges::all_of(sets, [](const auto& set) {
        return std::ranges::count(set.second, set.second.front()) == std::ssize(set.second);
      })) {
    for (auto& [point, runs] : sets) runs.resize(1);
  }

  const auto count_points = [&] {
    std::size_t count = 0;
    for (const auto& [point, runs] : sets) count += points_from(runs.size(), stored.runs_per_point);
    return count;
  };
  while (count_points() > std::max(most_points, sets.size()))
    stored.runs_per_point += 1 + stored.runs_per_point / 16;
  stored.data = {inputs, names_of_numbers(jobs::texts_of(keys)), {inputs.size()}, {jobs::numbers_in(keys)}};
  for (const auto& [point, runs] : sets) {
    const std::size_t count = points_from(runs.size(), stored.runs_per_point);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t first = i * runs.size() / count, end = (i + 1) * runs.size() / count;
      stored.data.points.push_back(point);
      stored.data.values.push_back(mean_of(std::span(runs).subspan(first, end - first)));
    }
  }
  return stored;
}

}  // namespace shoal::study
