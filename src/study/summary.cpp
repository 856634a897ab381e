#include "study/outputs.hpp"

namespace shoal::study {
namespace {

Json to_json(const infer::Estimate& estimate) {
  return Json::Object{{"mean", estimate.mean}, {"mcse", estimate.mcse}};
}

Json level_summary(const Findings& findings, std::size_t index) {
  const LevelEntry& entry = findings.file.levels[index];
  const infer::LevelResult& level = findings.result.levels[index];
  const bool finest = index + 1 == findings.file.levels.size();
  Vector means;
  Vector sds;
  for (std::size_t i = 0; const Vector& column : transposed(level.states)) {
    const infer::Moments moments = finest ? findings.result.parameters[i++].moments : infer::moments(column);
    means.push_back(moments.mean);
    sds.push_back(moments.sd);
  }
  return Json::Object{{"description", entry.description},
                      {"surrogate", findings.file.problem.levels[index].is_cheap()},
                      {"skipped", level.states.empty()},
                      {"evaluations", level.tally.evaluations},
                      {"unused", level.tally.unused},
                      {"gradients", level.tally.gradients},
                      {"failures", level.tally.failures},
                      {"acceptance", level.tally.acceptance()},
                      {"seconds_per_solve", level.tally.seconds_per_solve()},
                      {"mean", means},
                      {"sd", sds}};
}

}  // namespace

Json parameter_summary(const infer::Diagnostics& found, const infer::Estimate& multilevel) {
  return Json::Object{{"mean", found.moments.mean},
                      {"sd", found.moments.sd},
                      {"mcse", found.mcse},
                      {"ess_bulk", found.mixing.ess_bulk},
                      {"ess_tail", found.ess_tail},
                      {"r_hat", found.mixing.r_hat},
                      {"quantiles", Vector(found.quantiles.begin(), found.quantiles.end())},
                      {"multilevel", to_json(multilevel)}};
}

Json::Object summary(const Findings& findings) {
  const auto& [file, result, predictive, series] = findings;
  Json::Object parameters;
  for (std::size_t i = 0; i < result.parameters.size(); ++i) {
    parameters.emplace_back(file.parameter_names[i],
                            parameter_summary(result.parameters[i], result.parameter_means[i].multilevel));
  }
  Json::Array outputs;
  for (const auto& [plain, multilevel] : result.output_means) {
    outputs.emplace_back(Json::Object{{"name", file.output_names[outputs.size()]},
                                      {"mean", plain.mean},
                                      {"mcse", plain.mcse},
                                      {"multilevel", to_json(multilevel)}});
  }
  Json::Array levels;
  for (std::size_t i = 0; i < result.levels.size(); ++i) levels.push_back(level_summary(findings, i));
  return Json::Object{{"converged", result.converged},
                      {"notes", result.notes},
                      {"chains", file.sampler.chains},
                      {"draws", result.draws_per_chain()},
                      {"proposal", result.proposal},
                      {"correction", result.correction},
                      {"predictive_p_value", predictive.p_value()},
                      {"parameters", parameters},
                      {"outputs", outputs},
                      {"levels", levels}};
}

}  // namespace shoal::study
