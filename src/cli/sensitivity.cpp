#include "study/sensitivity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/exploration.hpp"

namespace shoal::cli {
namespace {

void print_output(const Json& output, const std::vector<std::string>& parameters) {
  const std::size_t width =
      std::max<std::size_t>(9, std::ranges::max(parameters, {}, &std::string::size).size());
  const auto row = [&](std::string_view name, const std::string& first, const std::string& second) {
    fmt::print("  {:<{}}  {:<32} {}\n", name, width, first, second);
  };
  const bool is_sobol = output.find("first") != nullptr;
  fmt::print("{}\n", output.at("name").string());
  row("parameter", is_sobol ? "first-order" : "mu*", is_sobol ? "total" : "sigma");
  for (const std::string& name : parameters) {
    const auto cell = [&](const std::string& key) {
      return with_interval(output.at(key).at(name), output.at(key + "_interval").at(name));
    };
    row(name, cell(is_sobol ? "first" : "mu_star"),
        is_sobol ? cell("total") : fmt::format("{:.3g}", output.at("sigma").at(name).number()));
  }
  if (const Json& noise = output.at("noise"); !noise.is_null())
    row("(noise)", with_interval(noise.at("value"), noise.at("interval")), "");
  if (is_sobol && output.at("surrogate_error").is_number() && output.at("sd").number() > 0)
    fmt::print("  The surrogate's error is {:.2g}% of the sd.\n",
               100 * output.at("surrogate_error").number());
  fmt::print("\n");
}

}  // namespace

void add_sensitivity(Command program) {
  const auto flags = std::make_shared<study::MethodFlags>();
  const auto run = [flags](study::ProblemFile& file, const study::Setup& setup) {
    const Json summary = study::run_sensitivity(file, setup, *flags);
    for (const Json& output : first_outputs(summary.at(summary.find("sobol") ? "sobol" : "morris")))
      print_output(output, file.parameter_names);
    return conclude(summary, setup);
  };
  add_method_flags(add_study(program, "sensitivity", "Find which parameters the outputs depend on",
                             study::DataIs::ignored, run),
                   *flags,
                   "sobol (default), surrogate for a costly model, or morris to screen many parameters",
                   "Samples of sobol (default: 4096), solves of surrogate (100 per parameter, up to 1000) "
                   "or walks of morris (20)");
}

}  // namespace shoal::cli
