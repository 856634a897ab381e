#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/exploration.hpp"
#include "study/propagation.hpp"

namespace shoal::cli {
namespace {

struct Arguments {
  study::MethodFlags flags;
  std::optional<double> tolerance;
};

void print_output(const Json& output) {
  const auto row = [](const std::string& name, const std::string& text) {
    fmt::print("  {:<19} {}\n", name, text);
  };
  fmt::print("{}\n", output.at("name").string());
  row("mean", with_interval(output.at("mean"), output.at("mean_interval")));
  row("sd", with_interval(output.at("sd"), output.at("sd_interval")));
  for (const Json& quantile : output.at("quantiles").array()) {
    row(fmt::format("{:g}% quantile", 100 * quantile.at("probability").number()),
        with_interval(quantile.at("value"), quantile.at("interval")));
  }
  for (const Json& share : output.at("exceedances").array()) {
    row(fmt::format("P(above {:g})", share.at("threshold").number()),
        with_interval(share.at("probability"), share.at("interval")));
  }
  if (!output.at("bias").is_null())
    row("finest level's bias", fmt::format("about {:.2g}", output.at("bias").number()));
  fmt::print("\n");
}

void print_levels(const Json& summary) {
  fmt::print("level {:>10} {:>10} {:>9}  model\n", "samples", "solves", "each");
  for (const Json& term : summary.at("outputs").array().front().at("terms").array()) {
    const Json& level = summary.at("levels").array()[term.at("level").integer()];
    fmt::print("{:<5} {:>10} {:>10} {:>9}  {}\n", term.at("level").integer(), term.at("samples").integer(),
               level.at("evaluations").integer(),
               study::format_duration(level.at("seconds_per_solve").number()),
               level.at("description").string());
  }
  if (const Json& saving = summary.at("saving"); !saving.is_null())
    fmt::print("Plain Monte Carlo on the finest level would cost {:.3g} times as much.\n", saving.number());
  fmt::print("\n");
}

}  // namespace

void add_propagate(Command program) {
  const auto given = std::make_shared<Arguments>();
  const auto run = [given](study::ProblemFile& file, const study::Setup& setup) {
    const Json summary = study::run_propagation(file, setup, given->flags, given->tolerance);
    for (const Json& output : first_outputs(summary.at("outputs"))) print_output(output);
    if (summary.find("saving")) print_levels(summary);
    return conclude(summary, setup);
  };
  const Command command =
      add_study(program, "propagate", "Find how the outputs vary with uncertain parameters",
                study::DataIs::ignored, run);
  add_method_flags(command, given->flags, "qmc (default), mc, or mlmc for a model with several levels",
                   "How many samples (default: 1024); with a tolerance, how many to start with");
  command.optional("--tolerance ERROR", given->tolerance,
                   "Sample until each mean's 95% interval is this close on either side");
}

}  // namespace shoal::cli
