#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/exploration.hpp"
#include "study/optimization.hpp"

namespace shoal::cli {
namespace {

ExitStatus print_best(const Json& summary, const study::Setup& setup) {
  const Json& best = summary.at("best");
  std::size_t width = 9;
  for (const auto& [name, value] : best.at("parameters").object()) width = std::max(width, name.size());
  fmt::print("{:<{}} {:>14}  searched\n", "parameter", width, "best");
  for (const auto& [name, value] : best.at("parameters").object()) {
    const Json::Array& range = summary.at("region").at(name).array();
    fmt::print("{:<{}} {:>14.7g}  {:.4g} to {:.4g}\n", name, width, value.number(), range[0].number(),
               range[1].number());
  }
  const Json& interval = best.at("value_interval");
  fmt::print("\n{} of {}: {}\n\n", summary.at("goal").string() == "minimum" ? "Minimum" : "Maximum",
             summary.at("objective").string(),
             interval.is_null() ? fmt::format("{:.9g}", best.at("value").number())
                                : with_interval(best.at("value"), interval) + ", a 95% interval");
  for (const Json& note : summary.at("notes").array()) fmt::print("{}\n", note.string());
  const bool converged = summary.at("converged").boolean();
  fmt::print("{} after {} solves. Report: {}\n",
             !converged                        ? "NOT converged"
             : summary.at("settled").boolean() ? "Settled"
                                               : "Finished",
             summary.at("evaluations").integer(), (setup.folder / "report.html").string());
  return converged ? success : not_converged;
}

}  // namespace

void add_optimize(Command program) {
  const auto flags = std::make_shared<study::OptimizationFlags>();
  const Command command =
      add_study(program, "optimize", "Find an output's minimum or maximum, or the posterior mode",
                study::DataIs::optional, [flags](study::ProblemFile& file, const study::Setup& setup) {
                  return print_best(study::run_optimization(file, setup, *flags), setup);
                });
  command.optional(
      "--minimize OUTPUT", flags->minimize,
      "An output's name, or its number from 0 (default: with data the posterior mode, else the only output)");
  command.optional("--maximize OUTPUT", flags->maximize, "Seek this output's maximum instead");
  command.optional("--budget", flags->budget,
                   "How many solves to spend in all (default: until the best value settles)");
  command.optional("--method METHOD", flags->method.method,
                   "auto (default), bayesian for a costly model, or evolution for a cheap one");
  command.optional("--level", flags->method.level,
                   "The level to search, counting from 0 (default: the last)");
}

}  // namespace shoal::cli
