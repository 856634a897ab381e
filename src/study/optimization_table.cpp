#include "study/optimization_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace shoal::study {
namespace {

constexpr std::size_t least_budget = 4;
constexpr std::size_t max_names_listed = 12;
/// Densities that differ by a thousandth are alike for any purpose.
constexpr double mode_tolerance = 1e-3;

std::string listed(const std::vector<std::string>& names) {
  const std::span first(names.data(), std::min(names.size(), max_names_listed));
  return fmt::format("\"{}\"{}", fmt::join(first, "\", \""), first.size() < names.size() ? ", ..." : "");
}

}  // namespace

OptimizationTable::OptimizationTable(const ProblemFile& file, const OptimizationFlags& flags) : file_(file) {
  const Settings::Names keys{"method", "level",  "minimize",  "maximize",
                             "budget", "target", "tolerance", "noisy"};
  if (const auto own = file.table("optimize")) own->allow_only(keys);
  const MethodTable table(file, "optimize", explore::optimiser_names, keys, flags.method);
  level_ = table.level();
  options_.optimiser = static_cast<explore::Optimiser>(table.method());
  constexpr std::size_t most = explore::SearchOptions::max_budget;
  if (const Settings* with = table.with("budget"))
    options_.budget = with->count("budget", least_budget, most);
  if (flags.budget) options_.budget = flag_within("--budget", *flags.budget, least_budget, most);
  if (const Settings* with = table.with("target")) options_.target = with->number("target");
  if (const Settings* with = table.with("tolerance")) options_.tolerance = with->positive("tolerance");
  if (const Settings* with = table.with("noisy")) {
    if (!with->value("noisy").is_bool()) with->fail("noisy", "must be true or false");
    options_.is_noisy = with->value("noisy").boolean();
  }

  const Settings model = file.table("model").value();
  const bool has_posterior =
      file.problem.likelihood.has_data() ||
      (model.has("returns") && model.choice("returns", {"outputs", "log_likelihood"}) != "outputs");
  kind_ = has_posterior ? Goal::Kind::posterior_mode : Goal::Kind::minimum;
  if (table.with("minimize") && table.with("maximize"))
    table.with("maximize")->fail("maximize", "give either minimize or maximize, not both");
  if (!flags.minimize.empty() && !flags.maximize.empty())
    throw InputError("give either --minimize or --maximize, not both");
  const bool has_flag = !flags.minimize.empty() || !flags.maximize.empty();
  for (const Goal::Kind kind : {Goal::Kind::minimum, Goal::Kind::maximum}) {
    const std::string key = kind == Goal::Kind::minimum ? "minimize" : "maximize";
    const std::string& flag = kind == Goal::Kind::minimum ? flags.minimize : flags.maximize;
    if (!flag.empty()) {
      std::tie(kind_, output_, source_) = std::tuple(kind, flag, "--" + key);
    } else if (const Settings* with = table.with(key); with && !has_flag) {
      const Json given = with->value(key);
      std::tie(kind_, output_, source_) =
          std::tuple(kind, given.is_string() ? given.string() : given.dump(), with->where(key) + ": " + key);
    }
  }
}

Goal OptimizationTable::goal(const std::vector<std::string>& outputs) const {
  if (outputs.empty()) throw InputError("{}: the model returns nothing", file_.levels[level_].where);
  if (!output_) {
    if (kind_ == Goal::Kind::posterior_mode || outputs.size() == 1) return {file_.problem, level_, kind_, 0};
    throw InputError(
        "the model has {} outputs; choose one with --minimize or --maximize, by its number from 0 or its "
        "name: {}",
        outputs.size(), listed(outputs));
  }
  std::size_t index = std::ranges::find(outputs, *output_) - outputs.begin();
  for (std::size_t k = 0; index == outputs.size() && k < outputs.size(); ++k) {
    if (std::to_string(k) == *output_) index = k;
  }
  if (index == outputs.size()) {
    throw InputError("{}: there is no output \"{:.60}\"; give a number from 0 to {}, or one of {}", source_,
                     *output_, outputs.size() - 1, listed(outputs));
  }
  return {file_.problem, level_, kind_, index};
}

explore::SearchOptions OptimizationTable::options(const Goal& goal, std::uint64_t seed) const {
  explore::SearchOptions options = options_;
  options.dimensions = goal.dimensions();
  options.seed = seed;
  if (options.target) *options.target *= goal.sign();
  if (!options.tolerance && kind_ == Goal::Kind::posterior_mode) options.tolerance = mode_tolerance;
  return options;
}

}  // namespace shoal::study
