#include "study/problem_file.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/json_parts.hpp"
#include "core/settings.hpp"
#include "infer/plan.hpp"
#include "pool/pool_file.hpp"
#include "study/simulator_model.hpp"
#include "study/statistics_tables.hpp"
#include "surrogate/gaussian_process.hpp"

namespace shoal::study {
namespace {

constexpr std::size_t max_levels = 16;
constexpr std::size_t max_series = 32;
constexpr std::size_t max_steps = 100'000'000;

struct ModelEntry {
  Servers servers;
  std::string name = "forward";
  Json config = Json::Object{};
  std::optional<std::string> fingerprint;
};

std::optional<std::size_t> optional_count(const Settings& table, std::string_view key, std::size_t least,
                                          std::size_t most) {
  if (!table.has(key)) return std::nullopt;
  return table.count(key, least, most);
}

/// The table's config goes over the one so far, key by key.
void add_config(const Settings& table, ModelEntry& model) {
  if (!table.has("config")) return;
  table.table("config");
  model.config = with_members(model.config, table.value("config").object());
}

/// What the table does not say stays as in `model`.
ModelEntry read_model(const Settings& table, ModelEntry model) {
  if (table.has("serve") && table.has("url")) table.fail("url", "give either serve or url, not both");
  if (table.has("serve")) model.servers = {.command = table.text("serve")};
  if (table.has("url")) model.servers = {.urls = pool::read_urls(table)};
  if (table.has("simulator")) {
    for (const char* key : {"serve", "url", "name"}) {
      if (table.has(key)) table.fail(key, "a simulator has none; its outputs say what it returns");
    }
    if (table.text("simulator").empty()) table.fail("simulator", "is empty");
    model.servers = {.simulator = table.text("simulator")};
  }
  if (table.has("name")) model.name = table.text("name");
  if (table.has("fingerprint")) model.fingerprint = table.text("fingerprint");
  add_config(table, model);
  return model;
}

infer::Surrogate read_surrogate(const Settings& level, const std::vector<Settings>& levels) {
  for (const char* key : {"config", "model", "pool"}) {
    if (level.has(key))
      level.fail(key, "a surrogate level has no model of its own; put this on the level that it learns from");
  }
  if (&level == &levels.back()) {
    level.fail("surrogate",
               "the last level defines the answer and cannot be a surrogate; add a [[level]] after it, which "
               "may be empty");
  }
  const Settings table = level.table("surrogate");
  table.allow_only({"of", "points"});
  infer::Surrogate surrogate{.of = table.count("of", 0, levels.size() - 1)};
  if (levels[surrogate.of].has("surrogate")) {
    table.fail("of", fmt::format("level {} is itself a surrogate; levels count from 0", surrogate.of));
  }
  if (table.has("points"))
    surrogate.points = table.count("points", 4, surrogate::GaussianProcess::max_points);
  return surrogate;
}

void add_level(ProblemFile& file, const ModelEntry& model, const Settings& table) {
  if (model.servers == Servers{})
    table.fail({}, R"(the model needs serve = "command", url = "http://..." or simulator = "name")");
  file.problem.levels.push_back({.source = infer::Solved{.model = model.name, .config = model.config}});
  const std::string& name = model.servers.simulator.empty() ? model.name : model.servers.simulator;
  file.levels.push_back(
      {.servers = model.servers,
       .fingerprint = model.fingerprint,
       .description = model.config.object().empty() ? name : name + ' ' + model.config.dump(),
       .where = table.where()});
}

void add_level(ProblemFile& file, const infer::Surrogate& surrogate, const Settings& table) {
  file.problem.levels.push_back({.source = surrogate});
  file.levels.push_back(
      {.description = fmt::format("surrogate of level {} ({} points)", surrogate.of, surrogate.points),
       .where = table.where()});
}

ModelEntry read_level_model(const Settings& level, ModelEntry model) {
  if (level.has("model")) {
    level.table("model").allow_only(
        {"serve", "url", "simulator", "name", "config", "fingerprint", "outputs"});
    model = read_model(level.table("model"), model);
  }
  add_config(level, model);
  return model;
}

bool returns_log_likelihood(const Settings& model) {
  return model.has("returns") && model.choice("returns", {"outputs", "log_likelihood"}) == "log_likelihood";
}

/// [pool] is for the kind of model that [model] names, or else that of the last level.
bool is_about_a_simulator(const Settings& root) {
  const Settings model = root.table("model");
  const std::vector<Settings> levels = root.tables("level");
  if (model.has("serve") || model.has("url")) return false;
  return model.has("simulator") ||
         (!levels.empty() && levels.back().has("model") && levels.back().table("model").has("simulator"));
}

std::vector<std::string> result_keys_in(const Settings& root, const Settings& model) {
  if (returns_log_likelihood(root.table("model"))) return read_result_keys(model, 1);
  return read_result_keys(
      model, root.has("data") ? std::optional(read_data(root.table("data")).outputs()) : std::nullopt);
}

/// Gives a simulator its outputs, and says where it runs. `level` is absent in a file that has none.
ModelEntry completed(ModelEntry model, const Settings& root, const std::optional<Settings>& level) {
  const bool has_own_outputs = level && level->has("model") && level->table("model").has("outputs");
  if (model.servers.simulator.empty()) {
    if (has_own_outputs)
      level->table("model").fail("outputs", "only a simulator's outputs may differ by level");
    return model;
  }
  model.name =
      SimulatorModel::model_for(result_keys_in(root, (has_own_outputs ? *level : root).table("model")));
  if (root.has("pool") && is_about_a_simulator(root)) model.servers.order = read_order(root.table("pool"));
  if (level && level->has("pool"))
    model.servers.order = read_order(level->table("pool"), model.servers.order);
  return model;
}

void read_levels(const Settings& root, ProblemFile& file) {
  const ModelEntry base = read_model(root.table("model"), {});
  const std::vector<Settings> tables = root.tables("level");
  if (tables.empty()) return add_level(file, completed(base, root, std::nullopt), root.table("model"));
  if (tables.size() > max_levels)
    root.fail("level", fmt::format("there may be at most {} levels", max_levels));

  for (const Settings& table : tables) {
    table.allow_only({"config", "surrogate", "model", "pool", "variance_scale", "subchain"});
    if (table.has("surrogate")) {
      add_level(file, read_surrogate(table, tables), table);
    } else {
      add_level(file, completed(read_level_model(table, base), root, table), table);
    }
    if (table.has("pool") && file.levels.back().servers.simulator.empty())
      file.levels.back().own_pool = pool::read_pool(table.table("pool"), {}, file.pool);
    infer::Level& level = file.problem.levels.back();
    if (table.has("variance_scale")) level.variance_scale = table.positive("variance_scale");
    level.subchain = optional_count(table, "subchain", 1, 1'000'000);
  }
  const Settings& finest = tables.back();
  if (finest.has("subchain"))
    finest.fail("subchain", "the last level runs no subchains; set this on the coarser level that does");
}

void read_series(const Settings& root, ProblemFile& file) {
  const std::vector<infer::Level>& levels = file.problem.levels;
  if (root.tables("series").size() > max_series)
    root.fail("series", fmt::format("there may be at most {} series", max_series));
  for (const Settings& table : root.tables("series")) {
    SeriesEntry& entry = file.series.emplace_back(read_series_table(table));
    entry.level = optional_count(table, "level", 0, file.problem.finest())
                      .value_or(std::ranges::find(levels, false, &infer::Level::is_cheap) - levels.begin());
    const auto* solved = std::get_if<infer::Solved>(&levels[entry.level].source);
    if (!solved) table.fail("level", "this level is a surrogate; levels count from 0");
    const ModelEntry model = read_model(table, {.name = solved->model, .config = solved->config});
    entry.model = model.name;
    entry.config = model.config;
  }
}

void read_pool(const Settings& root, ProblemFile& file) {
  file.pool.site.directory = file.path.parent_path();
  if (!root.has("pool") || is_about_a_simulator(root)) return;
  const Settings table = root.table("pool");
  file.pool = pool::read_pool(table, {"trace"}, file.pool);
  if (table.has("trace")) file.trace = file.path.parent_path() / table.text("trace");
}

template <class Choice, std::size_t Count>
Choice read_choice(const Settings& table, std::string_view key,
                   const std::array<std::string_view, Count>& names) {
  const std::string chosen = std::apply([&](auto... name) { return table.choice(key, {name...}); }, names);
  return static_cast<Choice>(std::ranges::find(names, chosen) - names.begin());
}

infer::SamplerOptions read_sampler(const Settings& table) {
  table.allow_only(
      {"chains", "draws", "warmup", "proposal", "correction", "max_solves", "on_failure", "solve_ahead"});
  infer::SamplerOptions options{.draws = optional_count(table, "draws", 4, max_steps),
                                .warmup = optional_count(table, "warmup", 0, max_steps),
                                .max_solves = optional_count(table, "max_solves", 1, 1'000'000'000'000)};
  if (table.has("chains")) options.chains = table.count("chains", 1, 1024);
  if (table.has("proposal"))
    options.proposal = read_choice<infer::Kernel>(table, "proposal", infer::kernel_names);
  if (table.has("correction"))
    options.correction = read_choice<infer::Remedy>(table, "correction", infer::remedy_names);
  if (table.has("solve_ahead")) {
    const Json given = table.value("solve_ahead");
    if (!given.is_bool()) table.fail("solve_ahead", "must be true or false");
    options.solve_ahead = given.boolean();
  }
  if (table.has("on_failure"))
    options.failure_is_rejection = table.choice("on_failure", {"stop", "reject"}) == "reject";
  return options;
}

infer::Likelihood read_likelihood(const Settings& root) {
  if (!returns_log_likelihood(root.table("model"))) return read_data(root.table("data"));
  if (root.has("data")) root.fail("data", "a model that returns a log-likelihood takes no [data]");
  return {};
}

std::vector<std::string> given_output_names(const Settings& root) {
  const Settings model = root.table("model");
  return is_about_a_simulator(root) ? names_of_numbers(result_keys_in(root, model)) : model.texts("outputs");
}

std::vector<std::string> read_output_names(const Settings& root, const infer::Likelihood& likelihood) {
  const Settings model = root.table("model");
  std::vector<std::string> names;
  if (model.has("outputs")) {
    names = given_output_names(root);
    if (names.size() != likelihood.outputs()) {
      model.fail("outputs", fmt::format("has {} names for {} values", names.size(), likelihood.outputs()));
    }
  }
  while (names.size() < likelihood.outputs()) {
    names.push_back(likelihood.has_data() ? fmt::format("output {}", names.size()) : "log-likelihood");
  }
  return names;
}

std::filesystem::path placed(std::filesystem::path path, const Settings& root) {
  if (root.has("folder")) {
    path = path.parent_path() / root.text("folder") / path.filename();
    if (std::error_code ignored;
        !std::filesystem::is_directory(std::filesystem::absolute(path).parent_path(), ignored))
      root.fail("folder", fmt::format("there is no folder {}", path.parent_path().string()));
  }
  return std::filesystem::absolute(path).lexically_normal();
}

}  // namespace

std::optional<Settings> ProblemFile::table(std::string_view name) const {
  if (!root || !root->has(name)) return std::nullopt;
  return root->table(name);
}

void ProblemFile::keep_only(const Sizes& wanted) {
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (std::ranges::count(wanted, level) > 0) continue;
    levels[level].servers = {};
    problem.levels[level].source = infer::Direct{};
  }
}

ProblemFile ProblemFile::read(const std::filesystem::path& path, DataIs data) {
  const Settings root = Settings::load(path);
  root.allow_only({"parameters", "model", "pool", "data", "level", "sampler", "series", "sensitivity",
                   "propagate", "optimize", "folder"});
  const Settings model = root.table("model");
  model.allow_only({"serve", "url", "simulator", "name", "config", "fingerprint", "returns", "outputs"});

  ProblemFile file{.path = placed(path, root), .root = root};
  Parameters parameters =
      read_parameters(root.table("parameters"), std::max<std::size_t>(1, root.tables("level").size()));
  const bool reads_data = data != DataIs::ignored && root.has("data");
  if (data == DataIs::required || reads_data || returns_log_likelihood(model)) {
    file.problem.likelihood = read_likelihood(root);
    file.output_names = read_output_names(root, file.problem.likelihood);
  } else if (model.has("outputs")) {
    file.output_names = given_output_names(root);
  }
  file.problem.infers_noise_scale = reads_data && read_noise_scale(root.table("data"), parameters);
  file.parameter_names = std::move(parameters.names);
  file.problem.prior = infer::Prior(std::move(parameters.priors));
  file.problem.first_levels = std::move(parameters.first_levels);
  read_pool(root, file);
  read_levels(root, file);
  if (data != DataIs::required) return file;

  read_series(root, file);
  if (root.has("sampler")) file.sampler = read_sampler(root.table("sampler"));
  try {
    infer::Plan(file.problem, file.sampler);
  } catch (const InputError& error) {
    root.fail("sampler", error.what());
  }
  return file;
}

}  // namespace shoal::study
