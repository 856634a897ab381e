#include "study/propagation.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"
#include "study/frame_solver.hpp"
#include "study/propagation_table.hpp"

namespace shoal::study {
namespace {

using explore::Estimate;
using explore::Propagation;
using Names = std::vector<std::string>;

constexpr std::size_t max_outputs_drawn = 12;
constexpr std::size_t max_values_drawn = 4096;
constexpr int curve_points = 50;

Json quantile_list(const explore::OutputSample& sample, const Vector& probabilities) {
  Json::Array list;
  for (const Estimate& quantile : sample.quantiles(probabilities)) {
    list.emplace_back(Json::Object{{"probability", probabilities[list.size()]},
                                   {"value", quantile.value},
                                   {"interval", interval(quantile)}});
  }
  return list;
}

Json exceedance_list(const explore::OutputSample& sample, const Vector& thresholds) {
  Json::Array list;
  for (const double threshold : thresholds) {
    const Estimate share = sample.exceedance(threshold);
    list.emplace_back(
        Json::Object{{"threshold", threshold}, {"probability", share.value}, {"interval", interval(share)}});
  }
  return list;
}

Json term_list(const std::vector<explore::Term>& terms, const Sizes& levels) {
  Json::Array list;
  for (const explore::Term& term : terms) {
    const explore::Moments moments(term.differences());
    list.emplace_back(Json::Object{{"level", levels[list.size()]},
                                   {"samples", term.fine.size()},
                                   {"mean", moments.mean},
                                   {"sd", std::sqrt(moments.variance)}});
  }
  return list;
}

Json output_summaries(const Propagation& result, const PropagationTable& table, const FrameSolver& solver,
                      Verdict& verdict) {
  Json::Array outputs;
  Names unmet;
  Names constant;
  Names heavy;
  Names biased;
  for (std::size_t k = 0; k < solver.outputs(); ++k) {
    throw_if_interrupted();
    const std::string& name = solver.output_names()[k];
    const explore::OutputSample sample = result.sample(k, !table.omits_failures);
    const Estimate mean = sample.mean();
    const Estimate sd = sample.sd();
    const double tolerance = table.plan.tolerances.empty() ? infer::infinity : table.plan.tolerances[k];
    const std::optional<double> bias = explore::remaining_bias(result.outputs[k]);
    if (std::isfinite(tolerance) && !(mean.half_width() <= tolerance)) unmet.push_back(name);
    if (sd.value == 0 && sd.high == 0) constant.push_back(name);
    if (sample.rests_on_few()) heavy.push_back(name);
    if (bias > tolerance) biased.push_back(name);
    outputs.emplace_back(Json::Object{{"name", name},
                                      {"failures", solver.failures(k)},
                                      {"mean", mean.value},
                                      {"se", mean.se},
                                      {"mean_interval", interval(mean)},
                                      {"sd", sd.value},
                                      {"sd_interval", interval(sd)},
                                      {"quantiles", quantile_list(sample, table.probabilities)},
                                      {"exceedances", exceedance_list(sample, table.thresholds[k])},
                                      {"tolerance", tolerance},
                                      {"bias", bias},
                                      {"terms", term_list(result.outputs[k], table.plan.levels)}});
  }
  verdict.fault(unmet, fmt::format("the tolerance is not met within max_solves = {}", table.plan.max_solves));
  verdict.fault(
      heavy,
      "a few extreme solves make up the mean, so its interval cannot be trusted; raise --samples, or go by "
      "the quantiles");
  verdict.note(constant,
               "every solve gave the same value, so the interval of the mean allows for no rarer one");
  verdict.note(
      biased,
      "the finest level's own error is likely above the tolerance; no sample removes it, but a finer level "
      "would");
  return outputs;
}

/// As `Distribution` in web/src/report/exploration.ts.
Json distributions(const Propagation& result, bool bounds_failures) {
  Vector probabilities;
  for (int i = 0; i < curve_points; ++i) probabilities.push_back((i + 0.5) / curve_points);
  Json::Array list;
  for (std::size_t k = 0; k < std::min(result.outputs.size(), max_outputs_drawn); ++k) {
    throw_if_interrupted();
    Vector values;
    if (result.outputs[k].size() == 1) values = result.outputs[k].front().fine;
    values.resize(std::min(values.size(), max_values_drawn));
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    list.emplace_back(Json::Object{
        {"values", values}, {"quantiles", quantile_list(result.sample(k, bounds_failures), probabilities)}});
  }
  return list;
}

}  // namespace

Json run_propagation(ProblemFile& file, const Setup& setup, const MethodFlags& flags,
                     std::optional<double> tolerance) {
  PropagationTable table(file, flags, tolerance);
  const explore::PropagationPlan& plan = table.plan;
  table.plan.seed = setup.seed;
  file.keep_only(plan.levels);

  Frame frame(file, setup);
  FrameSolver solver(frame, plan.levels);
  table.read_for_outputs(solver.output_names());
  const Propagation result = explore::propagate(solver, plan);

  solver.announce("estimating");
  Verdict verdict;
  Json::Object summary{{"estimator", std::string(explore::sampling_names[table.table.method()])},
                       {"level", plan.levels.back()},
                       {"outputs", output_summaries(result, table, solver, verdict)}};
  if (plan.levels.size() > 1) {
    Vector costs = plan.costs;
    for (std::size_t term = costs.size(); term < plan.levels.size(); ++term)
      costs.push_back(solver.seconds_per_solve(plan.levels[term]));
    summary.emplace_back("costs", result.costs);
    summary.emplace_back("saving",
                         result.meets_tolerances ? explore::saving(result, plan.tolerances, costs) : Json());
  }
  return solver.finish(std::move(verdict), table.omits_failures, std::move(summary),
                       {{"distributions", distributions(result, !table.omits_failures)}});
}

}  // namespace shoal::study
