#include "study/statistics_tables.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/error.hpp"

namespace shoal::study {
namespace {

using infer::Distribution;

constexpr std::size_t max_parameters = 1000;
constexpr std::size_t max_values = 100'000;

std::string the_one_key_of(const Settings& table, Settings::Names keys) {
  std::vector<std::string_view> given;
  std::ranges::copy_if(keys, std::back_inserter(given), [&](std::string_view key) { return table.has(key); });
  if (given.size() != 1)
    table.fail({}, fmt::format("give exactly one of {}", fmt::join(keys.begin(), keys.end(), ", ")));
  return std::string(given.front());
}

/// Gives an error from `build`, which knows no files, its place.
auto located(const Settings& table, std::string_view key, auto build) {
  try {
    return build();
  } catch (const InputError& error) {
    table.fail(key, error.what());
  }
}

Distribution read_family(const Settings& table) {
  const std::string family =
      the_one_key_of(table, {"uniform", "normal", "lognormal", "half_normal", "half_cauchy"});
  if (family == "half_normal") return Distribution::half_normal(table.positive(family));
  if (family == "half_cauchy") return Distribution::half_cauchy(table.positive(family));
  const auto numbers = family == "uniform" ? table.interval(family) : table.pair(family);
  const auto make = family == "uniform"  ? Distribution::uniform
                    : family == "normal" ? Distribution::normal
                                         : Distribution::lognormal;
  return located(table, family, [&] { return make(numbers.first, numbers.second); });
}

Distribution read_distribution(const Settings& table) {
  const Distribution whole = read_family(table);
  if (!table.has("bounds")) return whole;
  const Json ends = table.value("bounds");  // Not `interval`, since an end may be inf.
  return located(table, "bounds", [&] {
    if (ends.array().size() != 2) throw InputError("needs 2 numbers, not {}", ends.array().size());
    return whole.bounded(ends.array()[0].number(), ends.array()[1].number());
  });
}

/// The name heads a column of draws.csv, where a spreadsheet must take it for text.
void check_name(const Settings& table, const std::string& name) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) || c == '_' || c >= 0x80; };
  const auto is_allowed = [&](unsigned char c) {
    return is_letter(c) || std::isdigit(c) || c == '-' || c == '.' || c == ' ';
  };
  if (name.empty() || !is_letter(name.front()) || !std::ranges::all_of(name, is_allowed)) {
    table.fail(name, "a name starts with a letter, and holds only letters, digits, spaces and _ - .");
  }
  if (name == "chain" || name == "draw")
    table.fail(name, "draws.csv has a column of this name; choose another");
}

infer::Covariance read_noise(const Settings& table, std::size_t size) {
  const std::string key = the_one_key_of(table, {"variance", "sd", "covariance"});
  const Json given = table.value(key);
  if (given.is_array() && given.array().size() != size) {
    table.fail(key, fmt::format("has {} entries for {} values", given.array().size(), size));
  }
  if (key == "covariance")
    return located(table, key, [&] { return infer::Covariance::full(to_vectors(given)); });

  Vector variances = given.is_array() ? table.numbers(key) : Vector(size, table.number(key));
  for (double& variance : variances) {
    if (variance <= 0) table.fail(key, fmt::format("must be above 0, not {}", variance));
    if (key == "sd") variance *= variance;
  }
  return infer::Covariance::diagonal(variances);
}

}  // namespace

std::pair<std::vector<std::string>, infer::Prior> read_parameters(const Settings& table) {
  std::vector<std::string> names;
  std::vector<Distribution> distributions;
  for (const std::string& name : table.keys()) {
    check_name(table, name);
    if (!table.value(name).is_object())
      table.fail(name,
                 "needs a prior, such as { uniform = [0, 1] }; a fixed value belongs in the model's config");
    const Settings entry = table.table(name);
    entry.allow_only({"uniform", "normal", "lognormal", "half_normal", "half_cauchy", "bounds", "size"});
    const std::size_t size = entry.has("size") ? entry.count("size", 1, max_parameters) : 1;
    distributions.insert(distributions.end(), size, read_distribution(entry));
    for (std::size_t i = 0; i < size; ++i)
      names.push_back(entry.has("size") ? fmt::format("{}[{}]", name, i) : name);
    if (names.size() > max_parameters)
      table.fail(name, fmt::format("there may be at most {} parameters", max_parameters));
  }
  if (names.empty()) table.fail({}, "[parameters] is empty");
  return {names, infer::Prior(distributions)};
}

infer::Likelihood read_data(const Settings& table) {
  table.allow_only({"values", "variance", "sd", "covariance"});
  const Vector values = table.numbers("values");
  if (values.empty() || values.size() > max_values) {
    table.fail("values", fmt::format("needs 1 to {} numbers, not {}", max_values, values.size()));
  }
  return {values, read_noise(table, values.size())};
}

}  // namespace shoal::study
