#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/commands.hpp"
#include "cli/simulator_models.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "study/progress_line.hpp"
#include "study/trial.hpp"

namespace shoal::cli {
namespace {

constexpr std::size_t max_listed = 20;

void print_point(const study::ProblemFile& file, const Vector& point) {
  fmt::print("At the median of the prior:");
  for (std::size_t i = 0; i < std::min(point.size(), max_listed); ++i) {
    fmt::print("{} {} = {:.6g}", i > 0 ? "," : "", file.parameter_names[i], point[i]);
  }
  fmt::print("{}\n", point.size() > max_listed ? ", ..." : "");
}

void print_outputs(const study::ProblemFile& file, std::size_t index, const study::LevelTrial& level) {
  if (!file.problem.likelihood.has_data()) {
    fmt::print("  log-likelihood {:.6g}\n", level.log_likelihood);
    return;
  }
  const infer::Likelihood likelihood = file.problem.likelihood_on(index);
  const Vector& observed = likelihood.observed();
  const std::size_t width = std::ranges::max(file.output_names, {}, &std::string::size).size();
  fmt::print("  {:<{}} {:>12} {:>12} {:>12}\n", "", width, "model", "data", "misfit / sd");
  for (std::size_t i = 0; i < std::min(observed.size(), max_listed); ++i) {
    const double output = (*level.outputs)[i];
    fmt::print("  {:<{}} {:>12.6g} {:>12.6g} {:>+12.2f}\n", file.output_names[i], width, output, observed[i],
               (output - observed[i]) / std::sqrt(likelihood.noise().variance(i)));
  }
  fmt::print("  chi-square {:.4g} over {} values\n", -2 * level.log_likelihood, observed.size());
}

ExitStatus run(const std::string& problem) {
  const study::ProblemFile file = read_problem(problem, study::DataIs::required);
  catch_interrupts();
  const study::Trial trial = study::try_each_level(file);

  print_point(file, trial.point);
  for (std::size_t index = 0; index < trial.levels.size(); ++index) {
    const study::LevelTrial& level = trial.levels[index];
    fmt::print("\nLevel {}: {}\n", index, file.levels[index].description);
    if (level.outputs) {
      print_outputs(file, index, level);
      fmt::print("  {} a solve; about {} solves in all\n", study::format_duration(level.seconds),
                 level.likely_solves);
    } else if (level.failure.empty()) {
      fmt::print("  trained when the study starts\n");
    } else {
      fmt::print("  failed {}\n", level.failure);
    }
  }
  if (!std::ranges::all_of(trial.levels, &std::string::empty, &study::LevelTrial::failure)) {
    throw Error("a level failed at the median of the prior");
  }
  fmt::print("\nLikely cost, if the chains mix well: {} of solves, or about {} on {}.\n",
             study::format_duration(trial.likely_solve_seconds),
             study::format_duration(trial.likely_wall_seconds), counted(trial.servers, "server"));
  return success;
}

}  // namespace

void add_check(Command program) {
  const Command command =
      program.subcommand("check", "Solve each level of a problem once; show outputs, misfit and likely cost");
  const auto problem = std::make_shared<std::string>();
  command.required("problem", *problem, "The problem file, in TOML or JSON");
  add_simulator_flags(command);
  command.on_run([problem] { return run(*problem); });
}

}  // namespace shoal::cli
