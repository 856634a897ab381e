#include "study/sensitivity.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "explore/morris.hpp"
#include "study/frame_solver.hpp"
#include "surrogate/kernel_group.hpp"

namespace shoal::study {
namespace {

using explore::Estimate;
using Names = std::vector<std::string>;

enum class Method { sobol, surrogate, morris };
constexpr std::array<std::string_view, 3> method_names{"sobol", "surrogate", "morris"};

constexpr std::size_t max_indices = 1'000'000;
/// Beyond this share of the sd, a surrogate explains under 90% of the variance.
constexpr double poor_surrogate = 0.3;

template <class Item>
Json by_name(const Names& names, const std::vector<Item>& items, auto part) {
  Json::Object members;
  for (std::size_t i = 0; i < names.size(); ++i) members.emplace_back(names[i], std::invoke(part, items[i]));
  return members;
}

Json noise_summary(const std::optional<Estimate>& noise) {
  return noise ? Json::Object{{"value", noise->value}, {"interval", interval(*noise)}} : Json();
}

Json sobol_summary(const std::vector<explore::SobolIndices>& outputs, const FrameSolver& solver,
                   const Names& parameters, Verdict& verdict) {
  Json::Array entries;
  Names constant;
  Names random;
  Names heavy;
  Names missed;
  for (const explore::SobolIndices& indices : outputs) {
    const std::string& name = solver.output_names()[entries.size()];
    if (indices.variance == 0) constant.push_back(name);
    if (indices.noise) random.push_back(name);
    if (indices.rests_on_few) heavy.push_back(name);
    if (indices.surrogate_error > poor_surrogate) missed.push_back(name);
    entries.emplace_back(Json::Object{{"name", name},
                                      {"mean", indices.mean},
                                      {"sd", std::sqrt(indices.variance)},
                                      {"failures", solver.failures(entries.size())},
                                      {"first", by_name(parameters, indices.first, &Estimate::value)},
                                      {"total", by_name(parameters, indices.total, &Estimate::value)},
                                      {"first_interval", by_name(parameters, indices.first, interval)},
                                      {"total_interval", by_name(parameters, indices.total, interval)},
                                      {"noise", noise_summary(indices.noise)},
                                      {"surrogate_error", indices.surrogate_error}});
  }
  verdict.note(constant, "every solve gave the same value, so there are no indices");
  verdict.note(random, "the model is random: its noise has a share of the variance, which no index includes");
  verdict.fault(
      heavy,
      "a few extreme solves make up the variance, so the intervals cannot be trusted; raise --samples, "
      "bound the priors, or return a logarithm");
  verdict.fault(missed, "the surrogate misses over 30% of the sd; raise --samples, or use --method sobol");
  return entries;
}

Json morris_summary(const std::vector<explore::Screening>& outputs, const FrameSolver& solver,
                    const Names& parameters, Verdict& verdict) {
  using explore::Effects;
  Json::Array entries;
  Names random;
  for (const auto& [effects, noise_floor] : outputs) {
    const std::string& name = solver.output_names()[entries.size()];
    if (noise_floor) random.push_back(name);
    entries.emplace_back(Json::Object{
        {"name", name},
        {"failures", solver.failures(entries.size())},
        {"mu_star", by_name(parameters, effects, [](const Effects& own) { return own.size.value; })},
        {"mu_star_interval",
         by_name(parameters, effects, [](const Effects& own) { return interval(own.size); })},
        {"mu", by_name(parameters, effects, &Effects::mean)},
        {"sigma", by_name(parameters, effects, &Effects::sd)},
        {"noise", noise_summary(noise_floor)}});
  }
  verdict.note(random, "the model is random: a parameter matters only if its mu* is above that of the noise");
  return entries;
}

std::size_t read_samples(const MethodTable& table, Method method, std::size_t parameters) {
  const std::size_t most = explore::Solver::max_solves / (parameters + 3);
  if (method == Method::sobol) return table.samples(32, 4096, most);
  if (method == Method::morris)
    return table.samples(4, 20, std::min(most, explore::Solver::max_solves / 10 / parameters));
  return table.samples(16, std::clamp<std::size_t>(100 * parameters, 100, 1000), surrogate::max_points);
}

}  // namespace

Json run_sensitivity(ProblemFile& file, const Setup& setup, const MethodFlags& flags) {
  const MethodTable table(file, "sensitivity", method_names, {}, flags);
  const auto method = static_cast<Method>(table.method());
  const Names& parameters = file.parameter_names;
  const explore::SensitivityPlan plan{table.level(), read_samples(table, method, parameters.size()),
                                      setup.seed};
  const bool omits_failures = table.omits_failures();
  file.keep_only({plan.level});

  Frame frame(file, setup);
  FrameSolver solver(frame, {plan.level});
  if (solver.outputs() * parameters.size() > max_indices) {
    throw InputError("{} outputs times {} parameters is more than {} indices", solver.outputs(),
                     parameters.size(), max_indices);
  }
  Verdict verdict;
  Json::Object summary{{"estimator", std::string(method_names[table.method()])},
                       {"samples", plan.samples},
                       {"level", plan.level},
                       {"parameters", parameters}};
  if (method == Method::morris) {
    summary.emplace_back("morris",
                         morris_summary(explore::screen(solver, plan), solver, parameters, verdict));
  } else {
    const auto estimate =
        method == Method::sobol ? explore::sobol_indices : explore::sobol_indices_by_surrogate;
    summary.emplace_back("sobol", sobol_summary(estimate(solver, plan), solver, parameters, verdict));
  }
  return solver.finish(std::move(verdict), omits_failures, std::move(summary), {});
}

}  // namespace shoal::study
