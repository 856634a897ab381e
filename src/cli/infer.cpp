#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "study/inference.hpp"
#include "study/progress_line.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  std::string problem;
  std::string out;
  std::int64_t seed = 0;
  bool same_model = false;
};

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

ExitStatus run(const Arguments& arguments) {
  if (arguments.seed < 0) throw InputError("--seed must be 0 or more");
  study::ProblemFile file = study::ProblemFile::read(arguments.problem);
  file.sampler.seed = arguments.seed;
  catch_interrupts();
  infer::Result result;
  try {
    result = study::run_inference(file, arguments.out, arguments.same_model);
  } catch (const Interrupted&) {
    throw Error("interrupted; the finished solves are kept, and the same command goes on from them");
  }

  print_parameters(file, result);
  print_levels(file, result);
  fmt::print("\n");
  for (const std::string& note : result.notes) fmt::print("{}\n", note);
  fmt::print("{} after {} x {} draws. Report: {}\n", result.converged ? "Converged" : "NOT converged",
             file.sampler.chains, result.draws_per_chain(),
             (std::filesystem::path(arguments.out) / "report.html").string());
  return result.converged ? success : not_converged;
}

}  // namespace

void add_infer(Command program) {
  const Command command =
      program.subcommand("infer", "Sample the posterior of a problem; run it again to resume");
  const auto arguments = std::make_shared<Arguments>();
  command.required("problem", arguments->problem, "The problem file");
  command.required("--out", arguments->out, "The folder for the results and the log of solves");
  command.optional("--seed", arguments->seed, "Fixes every random number (default 0)");
  command.flag("--same-model", arguments->same_model,
               "Keep the logged solves although the model's command or files have changed");
  command.on_run([arguments] { return run(*arguments); });
}

}  // namespace shoal::cli
