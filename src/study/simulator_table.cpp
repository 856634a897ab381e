#include "study/simulator_table.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/json_parts.hpp"
#include "jobs/model_call.hpp"

namespace shoal::study {
namespace {

/// As the host parameter `options` takes them: quotes group words, and no shell reads them.
std::string in_one_line(const std::vector<std::string>& options) {
  std::string line;
  for (const std::string& option : options) {
    line += line.empty() ? "'" : " '";
    for (const char letter : option) line += letter == '\'' ? "'\"'\"'" : std::string(1, letter);
    line += '\'';
  }
  return line;
}

}  // namespace

Json::Object read_order(const Settings& pool, Json::Object order) {
  for (const char* key : {"scheduler", "setup", "remote_directory"}) {
    if (!pool.has(key)) continue;
    pool.fail(
        key,
        "a simulator runs on a host of the workspace, which has this setting. Add one, as with `shoal host "
        "add cluster --ssh LOGIN --scheduler slurm --setup ...`, and write host = \"cluster\" here");
  }
  pool.allow_only({"host", "servers", "threads", "mpi_procs", "timeout", "options", "host_parameters", "pack",
                   "priority"});
  if (pool.has("host")) put(order, "host", pool.text("host"));
  if (pool.has("priority")) put(order, "priority", pool.choice("priority", {"high", "normal", "low"}));
  if (pool.has("timeout")) put(order, "time_limit", pool.positive("timeout"));
  for (const auto& [key, its_key] : {std::pair{"servers", "jobs"},
                                     {"threads", "omp_threads"},
                                     {"mpi_procs", "mpi_procs"},
                                     {"pack", "pack"}}) {
    if (pool.has(key)) put(order, its_key, pool.count(key, 1, 1'000'000));
  }
  const Json so_far = order;
  Json::Object parameters =
      so_far.find("host_parameters") ? so_far.at("host_parameters").object() : Json::Object{};
  if (pool.has("host_parameters")) {
    const Settings table = pool.table("host_parameters");
    for (const std::string& key : table.keys()) put(parameters, key, table.value(key));
  }
  if (pool.has("options")) put(parameters, "options", in_one_line(pool.texts("options")));
  if (!parameters.empty()) put(order, "host_parameters", std::move(parameters));
  return order;
}

std::vector<std::string> read_result_keys(const Settings& model, std::optional<std::size_t> values) {
  if (!model.has("outputs"))
    model.fail("simulator",
               R"(name the results that form its output, as in outputs = ["energy", "curve[20]"])");
  std::vector<std::string> texts = model.texts("outputs");
  jobs::ResultKeys keys;
  try {
    keys = jobs::parse_result_keys(texts);
  } catch (const InputError& error) {
    model.fail("outputs", error.what());
  }
  const std::size_t named = jobs::numbers_in(keys);
  if (!values || named == *values) return texts;
  const auto has_no_size = [](const jobs::ResultKey& key) { return !key.size; };
  if (named > *values || std::ranges::count_if(keys, has_no_size) != 1) {
    model.fail("outputs",
               fmt::format(R"(names {} numbers for {} values; give each list its length, as in "curve[20]")",
                           named, *values));
  }
  std::ranges::find_if(keys, has_no_size)->size = *values - named + 1;
  return jobs::texts_of(keys);
}

std::vector<std::string> names_of_numbers(const std::vector<std::string>& result_keys) {
  std::vector<std::string> names;
  for (const jobs::ResultKey& key : jobs::parse_result_keys(result_keys)) {
    for (std::size_t i = 0; i < key.numbers(); ++i)
      names.push_back(key.size ? fmt::format("{}[{}]", key.name, i) : key.name);
  }
  return names;
}

}  // namespace shoal::study
