#include "cli/surrogate_fit.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <memory>
#include <set>

#include "cli/form.hpp"
#include "cli/simulator_models.hpp"
#include "core/interrupt.hpp"
#include "core/terminal.hpp"
#include "core/text.hpp"
#include "study/simulator_training.hpp"
#include "study/training.hpp"
#include "surrogate/surrogate.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;
using surrogate::Surrogate;
using surrogate::TrainingData;

constexpr std::size_t max_listed = 20;

struct FitArguments {
  std::string source;
  std::string out;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> where;
  std::string version;
  std::optional<std::int64_t> level;
  std::optional<std::int64_t> points;
  std::optional<std::int64_t> seed;
  std::string kernel = "matern52";
  bool shared_kernel = false;
  bool same_model = false;
  bool json = false;
};

void check_target(const FitArguments& given) {
  const fs::path out = fs::absolute(given.out);
  std::error_code ignored;
  if (fs::equivalent(out, given.source, ignored)) throw InputError("--out would overwrite {}", given.source);
  if (fs::is_directory(out, ignored) || access(out.parent_path().c_str(), W_OK) != 0)
    throw InputError("--out must name a file in a folder that can be written, not {}", given.out);
}

/// Without the runs from before a change of the simulator, unless the user has said which count.
Json::Array current_rows(const FitArguments& given, Json::Array rows) {
  if (given.same_model || !given.version.empty()) return rows;
  Json reply;
  try {
    reply = connect_to_owner()("outdated_runs", {{"simulator", given.source}});
  } catch (const std::exception& error) {
    throw Error("cannot tell which runs are current, and --same-model would take them all: {}", error.what());
  }
  std::set<std::string> outdated;
  for (const Json& id : reply.at("runs").array()) outdated.insert(id.string());
  const std::size_t count =
      std::erase_if(rows, [&](const Json& row) { return outdated.contains(row.at("run_id").string()); });
  if (count == 0) return rows;
  const std::string remark = fmt::format(
      "{} runs are left out, since the simulator's command, files or version have changed after them. If it "
      "computes "
      "the same, add --same-model to take them",
      count);
  if (rows.empty()) throw InputError("all {}", remark);
  print_note(remark + '.');
  return rows;
}

/// A name that is no file's is a simulator's.
std::optional<study::StoredRuns> stored_runs(const FitArguments& given) {
  std::error_code ignored;
  if (given.source.find_first_of("./") != std::string::npos || fs::is_regular_file(given.source, ignored)) {
    if (!given.where.empty() || !given.version.empty())
      throw InputError("--where and --version are for a simulator's runs");
    return std::nullopt;
  }
  if (given.level || given.points || given.seed)
    throw InputError("--level, --points and --seed are for a problem file, not a simulator");
  Json::Object request{
      {"simulator", given.source}, {"format", "json"}, {"provenance", true}, {"where", given.where}};
  if (!given.version.empty()) request.emplace_back("version", given.version);
  std::string table;
  api::Connection(chosen_workspace(), {}).call("results", request, [&](std::string_view piece) {
    table += piece;
  });
  study::StoredRuns runs =
      study::StoredRuns::from(current_rows(given, Json::parse(table).array()), given.inputs, given.outputs);
  print_note(
      fmt::format("{} runs in {} sets, by {}. Left out: {} that failed, {} that lack an output, and {} that "
                  "have not finished.",
                  runs.used, runs.sets, fmt::join(runs.data.input_names, ", "), runs.failed, runs.lacking,
                  runs.unfinished));
  if (runs.runs_per_point > 1)
    print_note(fmt::format(
        "Each point is the mean of about {} replicates, and the fitted noise that of such a mean.",
        runs.runs_per_point));
  return runs;
}

TrainingData training_data(const FitArguments& given) {
  const std::string ending = lower_case(fs::path(given.source).extension().string());
  if (ending != ".toml" && ending != ".json") {
    if (given.level || given.points || given.seed || given.same_model)
      throw InputError("--level, --points, --seed and --same-model are for a problem file, not a table");
    if (given.inputs.empty()) throw InputError("name each of the table's input columns with --input");
    return TrainingData::from_table(given.source, given.inputs, given.outputs);
  }
  if (!given.inputs.empty() || !given.outputs.empty())
    throw InputError("--input and --output are for a table, not a problem file");
  if (given.level.value_or(0) < 0 || given.seed.value_or(0) < 0 || given.points.value_or(0) < 0)
    throw InputError("--level, --points and --seed cannot be negative");
  const study::TrainingPlan plan{given.level, static_cast<std::size_t>(given.points.value_or(512)),
                                 static_cast<std::uint64_t>(given.seed.value_or(0)),
                                 given.out + ".solves.sqlite", given.same_model};
  TrainingData::check_size(plan.points, 1, 1);
  return study::gather_training_data(read_problem(given.source, study::DataIs::optional), plan);
}

void print_accuracy(const Surrogate& fitted) {
  const std::vector<Surrogate::Accuracy> all = fitted.accuracy();
  const std::vector<std::string>& names = fitted.data().output_names;
  const std::size_t width = std::max<std::size_t>(6, std::ranges::max(names, {}, &std::string::size).size());
  const auto print_row = [&](std::string_view name, const Surrogate::Accuracy& found) {
    fmt::print("{:<{}} {:>12.4g} {:>19.3g} {:>9.2g}%{}\n", name, width, found.spread, found.error,
               found.spread > 0 ? 100 * found.error / found.spread : 0,
               found.is_logarithmic ? "  fitted on a logarithmic scale" : "");
  };
  fmt::print("{:<{}} {:>12} {:>19} {:>10}\n", "output", width, "sd", "leave-one-out error", "of the sd");
  if (all.size() > max_listed) return print_row("all", Surrogate::Accuracy::pooled(all));
  for (std::size_t k = 0; k < all.size(); ++k) print_row(names[k], all[k]);
}

ExitStatus fit(const FitArguments& given) {
  const surrogate::FitOptions options{surrogate::family_named(given.kernel), given.shared_kernel};
  check_target(given);
  catch_interrupts();
  std::optional<study::StoredRuns> runs = stored_runs(given);
  const Vector noise = runs ? runs->noise : Vector{};
  TrainingData data = runs ? std::move(runs->data) : training_data(given);
  data.check();
  print_note(fmt::format("fitting {} points", data.points.size()));
  const TimePoint began = Clock::now();
  const Surrogate fitted = Surrogate::fit(std::move(data), options);
  const double fit_seconds = seconds(Clock::now() - began);
  fitted.save(given.out);
  if (!given.json) {
    print_accuracy(fitted);
    if (!noise.empty() && noise.size() <= max_listed)
      fmt::print("\nThe errors include the noise of the runs. Its sd among replicates is {:.3g}.\n",
                 fmt::join(noise, ", "));
    fmt::print("\nFitted to {} points, with a log likelihood of {:.6g}. Saved in {}\n",
               fitted.data().points.size(), fitted.log_likelihood(), given.out);
    return success;
  }
  Json::Array outputs;
  for (const Surrogate::Accuracy& found : fitted.accuracy()) {
    outputs.emplace_back(Json::Object{{"name", fitted.data().output_names[outputs.size()]},
                                      {"sd", found.spread},
                                      {"leave_one_out_error", found.error},
                                      {"logarithmic", found.is_logarithmic}});
  }
  Json::Object summary{{"points", fitted.data().points.size()},
                       {"log_likelihood", fitted.log_likelihood()},
                       {"fit_seconds", fit_seconds},
                       {"outputs", outputs}};
  if (runs) {
    summary.emplace_back("runs", Json::Object{{"sets", runs->sets},
                                              {"used", runs->used},
                                              {"failed", runs->failed},
                                              {"lacking", runs->lacking},
                                              {"unfinished", runs->unfinished},
                                              {"per_point", runs->runs_per_point},
                                              {"replicate_sd", noise}});
  }
  fmt::print("{}\n", Json(std::move(summary)).dump());
  return success;
}

}  // namespace

void add_fit(Command parent) {
  const Command command =
      parent.subcommand("fit", "Fit a surrogate to a table, a simulator's runs or a problem file's model");
  const auto given = std::make_shared<FitArguments>();
  command.required("source", given->source, "A table, a simulator's name, or a problem file (.toml)");
  command.required("--out FILE", given->out, "The file to save the surrogate in");
  command.optional("--input NAME", given->inputs,
                   "A column or parameter that holds an input; may be repeated");
  command.optional("--output NAME", given->outputs,
                   "A column or result that holds an output; may be repeated (default: the rest)");
  command.optional("--level", given->level, "The problem's level to learn (default: the last)");
  command.optional("--points", given->points, "How many solves to spread over the prior (default: 512)");
  command.optional("--seed", given->seed, "Fixes those points (default: 0)");
  command.flag("--same-model", given->same_model,
               "Keep the logged solves or stored runs although the model's files have changed");
  command.optional("--kernel KIND", given->kernel,
                   "matern52 (default), matern32 for a rough response, or rbf for a very smooth one");
  command.flag("--shared-kernel", given->shared_kernel,
               "Fit one kernel for all outputs, which is faster (default: with more than 8)");
  command.flag("--json", given->json, "Print the leave-one-out errors as JSON");
  const Command runs = command.under("For a simulator");
  runs.each(
      "--where", "TEST", Command::Times::any,
      [given](const std::string& test) { given->where.push_back(test); },
      "Only these runs, as in 'n=20'; may be repeated");
  runs.optional("--version TEXT", given->version, "Only the runs of this version");
  add_simulator_flags(command);
  command.on_run([given] { return fit(*given); });
}

}  // namespace shoal::cli
