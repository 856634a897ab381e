#include "study/statistics_tables.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/error.hpp"
#include "core/table_columns.hpp"

namespace shoal::study {
namespace {

using infer::Distribution;

constexpr std::size_t max_parameters = 1000;
constexpr std::size_t max_values = 100'000;
constexpr std::size_t max_correlated_values = 4000;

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

Distribution read_prior(const Settings& table) {
  const Distribution smooth = read_distribution(table);
  if (!table.has("integer")) return smooth;
  const Json given = table.value("integer");
  if (!given.is_bool()) table.fail("integer", "must be true or false");
  return given.boolean() ? located(table, "integer", [&] { return smooth.whole(); }) : smooth;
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

/// The columns of [data]'s file that a key names: one, or a list of them.
std::vector<std::string> columns_named_by(const Settings& table, std::string_view key) {
  if (!table.has(key)) return {};
  const Json given = table.value(key);
  if (given.is_string()) return {given.string()};
  if (given.is_array() && !given.array().empty() && given.array().front().is_string())
    return table.texts(key);
  return {};
}

/// A key's numbers: as written, or those of the columns that it names, one column after the other.
Vector read_numbers(const Settings& table, std::string_view key) {
  const std::vector<std::string> names = columns_named_by(table, key);
  if (names.empty()) return table.numbers(key);
  if (!table.has("file")) table.fail(key, "names a column, but [data] has no file = \"...\"");
  const Table file = Table::load(table.file("file"), names);
  return join(transposed(numbers_in(file, columns_named(file, names))));
}

Vector read_values(const Settings& table) {
  if (!table.has("file")) return read_numbers(table, "values");
  if (!table.has("values"))
    return join(load_numbers(table.file("file"), 1, "name the one to read, with values = \"NAME\""));
  if (columns_named_by(table, "values").empty())
    table.fail("values", "with a file, this names its column or columns");
  return read_numbers(table, "values");
}

infer::Covariance read_covariance(const Settings& table, std::size_t size) {
  if (size > max_correlated_values) {
    table.fail("covariance",
               fmt::format("may be given for at most {} values, not {}", max_correlated_values, size));
  }
  const Json given = table.value("covariance");
  const Vectors rows = given.is_string() ? load_numbers(table.file("covariance"), size,
                                                        "a covariance has a column for each value")
                                         : located(table, "covariance", [&] { return to_vectors(given); });
  if (rows.size() != size)
    table.fail("covariance", fmt::format("has {} rows for {} values", rows.size(), size));
  return located(table, "covariance", [&] { return infer::Covariance::full(rows); });
}

infer::Covariance read_noise(const Settings& table, std::size_t size) {
  if (table.has("noise_scale") && !table.has("variance") && !table.has("sd") && !table.has("covariance")) {
    return infer::Covariance::diagonal(Vector(size, 1));
  }
  const std::string key = the_one_key_of(table, {"variance", "sd", "covariance"});
  if (key == "covariance") return read_covariance(table, size);

  Vector variances =
      table.value(key).is_number() ? Vector(size, table.number(key)) : read_numbers(table, key);
  if (variances.size() != size)
    table.fail(key, fmt::format("has {} entries for {} values", variances.size(), size));
  for (double& variance : variances) {
    if (variance <= 0) table.fail(key, fmt::format("must be above 0, not {}", variance));
    if (key == "sd") variance *= variance;
  }
  return infer::Covariance::diagonal(variances);
}

}  // namespace

Parameters read_parameters(const Settings& table, std::size_t levels) {
  Parameters parameters;
  auto& [names, distributions, first_levels] = parameters;
  for (const std::string& name : table.keys()) {
    check_name(table, name);
    if (!table.value(name).is_object())
      table.fail(name,
                 "needs a prior, such as { uniform = [0, 1] }; a fixed value belongs in the model's config");
    const Settings entry = table.table(name);
    entry.allow_only({"uniform", "normal", "lognormal", "half_normal", "half_cauchy", "bounds", "integer",
                      "size", "from_level"});
    const std::size_t size = entry.has("size") ? entry.count("size", 1, max_parameters) : 1;
    distributions.insert(distributions.end(), size, read_prior(entry));
    first_levels.insert(first_levels.end(), size,
                        entry.has("from_level") ? entry.count("from_level", 0, levels - 1) : 0);
    for (std::size_t i = 0; i < size; ++i)
      names.push_back(entry.has("size") ? fmt::format("{}[{}]", name, i) : name);
    if (names.size() > max_parameters)
      table.fail(name, fmt::format("there may be at most {} parameters", max_parameters));
  }
  if (names.empty()) table.fail({}, "[parameters] is empty");
  if (std::ranges::min(first_levels) > 0)
    table.fail({}, "level 0 needs a parameter, but each has a from_level");
  return parameters;
}

infer::Likelihood read_data(const Settings& table) {
  table.allow_only({"file", "values", "variance", "sd", "covariance", "noise_scale"});
  const Vector values = read_values(table);
  if (values.empty() || values.size() > max_values) {
    table.fail("values", fmt::format("needs 1 to {} numbers, not {}", max_values, values.size()));
  }
  return {values, read_noise(table, values.size())};
}

bool read_noise_scale(const Settings& table, Parameters& parameters) {
  const std::string name = "noise_scale";
  if (!table.has(name)) return false;
  if (!table.value(name).is_object()) table.fail(name, "needs a prior, such as { half_normal = 1 }");
  if (std::ranges::count(parameters.names, name) > 0)
    table.fail(name, "[parameters] already has one of this name");
  const Settings entry = table.table(name);
  entry.allow_only({"uniform", "normal", "lognormal", "half_normal", "half_cauchy", "bounds"});
  const Distribution prior = read_distribution(entry);
  if (prior.lower_bound() < 0) table.fail(name, "its prior must lie above 0; add bounds = [0, inf]");
  parameters.names.push_back(name);
  parameters.priors.push_back(prior);
  return true;
}

}  // namespace shoal::study
