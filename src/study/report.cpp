#include <algorithm>
#include <cmath>

#include "study/outputs.hpp"
#include "study/page.hpp"

namespace shoal::study {
namespace {

constexpr std::size_t max_draws_per_chain = 5000;
/// Per kind of sample. It keeps a report of hundreds of parameters small enough to send.
constexpr std::size_t max_numbers = 200'000;

std::size_t stride_for(std::size_t count, std::size_t most) {
  most = std::max<std::size_t>(most, 50);
  return std::max<std::size_t>(1, (count + most - 1) / most);
}

Vectors every(std::size_t stride, const Vectors& series) {
  Vectors thinned;
  for (const Vector& values : series) {
    Vector& kept = thinned.emplace_back();
    for (std::size_t i = 0; i < values.size(); i += stride) kept.push_back(values[i]);
  }
  return thinned;
}

Json fit(const Findings& findings) {
  const infer::Problem& problem = findings.file.problem;
  const infer::Likelihood likelihood = problem.likelihood_on(problem.finest());
  Vectors predictions = transposed(findings.result.outputs);
  Json::Array outputs;
  for (std::size_t i = 0; i < likelihood.observed().size(); ++i) {
    std::ranges::sort(predictions[i]);
    Vector quantiles{0.025, 0.25, 0.5, 0.75, 0.975};
    for (double& quantile : quantiles) quantile = infer::quantile_of_sorted(predictions[i], quantile);
    outputs.emplace_back(Json::Object{{"name", findings.file.output_names[i]},
                                      {"observed", likelihood.observed()[i]},
                                      {"noise_sd", std::sqrt(likelihood.noise().variance(i))},
                                      {"predicted", quantiles}});
  }
  return outputs;
}

Json report_data(const Findings& findings) {
  const ProblemFile& file = findings.file;
  const infer::Result& result = findings.result;
  const std::size_t per_parameter = max_numbers / file.problem.prior.size();
  const std::size_t thinning = stride_for(result.draws_per_chain(),
                                          std::min(max_draws_per_chain, per_parameter / file.sampler.chains));
  Json::Array draws;
  for (const Vectors& chains : result.draws) draws.emplace_back(every(thinning, chains));
  Json::Array proposals;
  for (std::size_t level = 0; level + 1 < result.levels.size(); ++level) {
    const Vectors& states = result.levels[level].states;
    proposals.emplace_back(every(stride_for(states.size(), per_parameter), transposed(states)));
  }
  return Json::Object{{"title", (file.path.parent_path().filename() / file.path.filename()).string()},
                      {"version", SHOAL_VERSION},
                      {"summary", summary(findings)},
                      {"parameter_names", file.parameter_names},
                      {"draws", std::move(draws)},
                      {"thinning", thinning},
                      {"proposals", std::move(proposals)},
                      {"fit", fit(findings)},
                      {"least_chi_square", result.least_chi_square},
                      {"timeline", findings.timeline.to_json()}};
}

}  // namespace

std::string report_html(const Findings& findings) {
  return page_html(report_data(findings));
}

}  // namespace shoal::study
