#include <algorithm>
#include <cmath>

#include "study/outputs.hpp"
#include "study/thinning.hpp"

namespace shoal::study {
namespace {

constexpr std::size_t max_draws_per_chain = 5000;
/// Per kind of sample. It keeps a report of hundreds of parameters small enough to send.
constexpr std::size_t max_numbers = 200'000;
constexpr std::size_t max_replicates = 2000;
constexpr std::size_t max_histograms = 12;

Vectors thinned(std::size_t stride, Vectors series) {
  for (Vector& values : series) values = every(stride, values);
  return series;
}

/// As `PredictiveCheck` in web/src/data.ts.
Json predictive_check(const Findings& findings) {
  const Vector& observed = findings.file.problem.likelihood.observed();
  Vectors chi_squares;
  Vectors values;
  for (std::vector<Replicate>& chain : findings.predictive.replicates()) {
    for (Replicate& replicate : chain) {
      chi_squares.push_back({replicate.observed_chi_square, replicate.own_chi_square});
      values.push_back(std::move(replicate.values));
    }
  }
  if (values.empty()) return {};
  Vector shares_below(observed.size());
  for (const Vector& row : values) {
    for (std::size_t i = 0; i < row.size(); ++i) shares_below[i] += row[i] < observed[i] ? 1 : 0;
  }
  for (double& share : shares_below) share /= static_cast<double>(values.size());
  const std::size_t stride = stride_for(values.size(), max_replicates);
  return Json::Object{
      {"chi_squares", every(stride, chi_squares)},
      {"shares_below", shares_below},
      {"replicates", observed.size() <= max_histograms ? transposed(every(stride, values)) : Vectors{}}};
}

/// What the stated noise is multiplied by, on average over the posterior.
double noise_scale(const Findings& findings) {
  Vector means;
  for (const infer::Diagnostics& parameter : findings.result.parameters)
    means.push_back(parameter.moments.mean);
  const infer::Problem& problem = findings.file.problem;
  return problem.noise_scale_at(means) * std::sqrt(problem.levels.back().variance_scale.value_or(1));
}

Json fit(const Findings& findings) {
  const infer::Likelihood& likelihood = findings.file.problem.likelihood;
  const double scale = noise_scale(findings);
  Vectors predictions = transposed(findings.result.outputs);
  Json::Array outputs;
  for (std::size_t i = 0; i < likelihood.observed().size(); ++i) {
    std::ranges::sort(predictions[i]);
    Vector quantiles{0.025, 0.25, 0.5, 0.75, 0.975};
    for (double& quantile : quantiles) quantile = infer::quantile_of_sorted(predictions[i], quantile);
    outputs.emplace_back(Json::Object{{"name", findings.file.output_names[i]},
                                      {"observed", likelihood.observed()[i]},
                                      {"noise_sd", scale * std::sqrt(likelihood.noise().variance(i))},
                                      {"predicted", quantiles}});
  }
  return outputs;
}

}  // namespace

Json::Object report_data(const Findings& findings) {
  const ProblemFile& file = findings.file;
  const infer::Result& result = findings.result;
  const std::size_t per_parameter = max_numbers / file.problem.prior.size();
  const std::size_t thinning =
      stride_for(result.draws_per_chain(),
                 std::clamp<std::size_t>(per_parameter / file.sampler.chains, 50, max_draws_per_chain));
  Json::Array draws;
  for (const Vectors& chains : result.draws) draws.emplace_back(thinned(thinning, chains));
  Json::Array proposals;
  for (std::size_t level = 0; level + 1 < result.levels.size(); ++level) {
    const Vectors& states = result.levels[level].states;
    proposals.emplace_back(thinned(stride_for(states.size(), per_parameter), transposed(states)));
  }
  return Json::Object{{"parameter_names", file.parameter_names},
                      {"draws", std::move(draws)},
                      {"thinning", thinning},
                      {"proposals", std::move(proposals)},
                      {"fit", fit(findings)},
                      {"least_chi_square", result.least_chi_square},
                      {"predictive", predictive_check(findings)},
                      {"series", findings.series}};
}

}  // namespace shoal::study
