#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/commands.hpp"
#include "cli/study_command.hpp"
#include "study/inference.hpp"
#include "study/progress_line.hpp"

namespace shoal::cli {
namespace {

/// ESS and R-hat are rounded towards failure, as in the report.
void print_parameters(const study::ProblemFile& file, const infer::Result& result) {
  const std::size_t width =
      std::max<std::size_t>(9, std::ranges::max(file.parameter_names, {}, &std::string::size).size());
  fmt::print("{:<{}} {:>12} {:>10} {:>9} {:>9} {:>6}\n", "parameter", width, "mean", "sd", "MCSE", "bulk ESS",
             "R-hat");
  for (std::size_t i = 0; const infer::Diagnostics& found : result.parameters) {
    fmt::print("{:<{}} {:>12.6g} {:>10.5g} {:>9.3g} {:>9.0f} {:>6.3f}\n", file.parameter_names[i++], width,
               found.moments.mean, found.moments.sd, found.mcse, std::floor(found.mixing.ess_bulk),
               std::ceil(1000 * found.mixing.r_hat) / 1000);
  }
}

void print_levels(const study::ProblemFile& file, const infer::Result& result) {
  fmt::print("\nlevel {:>10} {:>9} {:>9}  model\n", "solves", "each", "accepted");
  for (std::size_t i = 0; i < result.levels.size(); ++i) {
    const infer::LevelTally& tally = result.levels[i].tally;
    fmt::print("{:<5} {:>10} {:>9} {:>9}  {}\n", i, tally.evaluations,
               study::format_duration(tally.seconds_per_solve()),
               tally.steps > 0 ? fmt::format("{:.2f}", tally.acceptance()) : "skipped",
               file.levels[i].description);
  }
}

ExitStatus run(study::ProblemFile& file, const study::Setup& setup) {
  const infer::Result result = study::run_inference(file, setup);
  print_parameters(file, result);
  print_levels(file, result);
  fmt::print("\n");
  for (const std::string& note : result.notes) fmt::print("{}\n", note);
  fmt::print("{} after {} x {} draws. Report: {}\n", result.converged ? "Converged" : "NOT converged",
             file.sampler.chains, result.draws_per_chain(), (setup.folder / "report.html").string());
  return result.converged ? success : not_converged;
}

}  // namespace

void add_infer(Command program) {
  add_study(program, "infer", "Sample the posterior of a problem; run it again to resume",
            study::DataIs::required, run);
}

}  // namespace shoal::cli
