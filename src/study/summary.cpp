#include <fmt/ranges.h>

#include "study/outputs.hpp"

namespace shoal::study {
namespace {

Json parameter_summary(const infer::Diagnostics& found) {
  return Json::Object{{"mean", found.moments.mean},
                      {"sd", found.moments.sd},
                      {"mcse", found.mcse},
                      {"ess_bulk", found.mixing.ess_bulk},
                      {"ess_tail", found.ess_tail},
                      {"r_hat", found.mixing.r_hat},
                      {"quantiles", Vector(found.quantiles.begin(), found.quantiles.end())}};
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
                      {"failures", level.tally.failures},
                      {"acceptance", level.tally.acceptance()},
                      {"seconds_per_solve", level.tally.seconds_per_solve()},
                      {"mean", means},
                      {"sd", sds}};
}

}  // namespace

Json summary(const Findings& findings) {
  const auto& [file, result, timeline, wall_seconds] = findings;
  Json::Object parameters;
  for (std::size_t i = 0; i < result.parameters.size(); ++i) {
    parameters.emplace_back(file.parameter_names[i], parameter_summary(result.parameters[i]));
  }
  Json::Array levels;
  for (std::size_t i = 0; i < result.levels.size(); ++i) levels.push_back(level_summary(findings, i));
  return Json::Object{{"converged", result.converged},     {"notes", result.notes},
                      {"seed", file.sampler.seed},         {"chains", file.sampler.chains},
                      {"draws", result.draws_per_chain()}, {"correction", result.correction},
                      {"wall_seconds", wall_seconds},      {"reused_solves", timeline.reused()},
                      {"parameters", parameters},          {"levels", levels}};
}

std::string draws_csv(const Findings& findings) {
  std::string text = fmt::format("chain,draw,{}\n", fmt::join(findings.file.parameter_names, ","));
  const auto out = std::back_inserter(text);
  for (std::size_t chain = 0; chain < findings.file.sampler.chains; ++chain) {
    for (std::size_t draw = 0; draw < findings.result.draws_per_chain(); ++draw) {
      fmt::format_to(out, "{},{}", chain, draw);
      for (const Vectors& parameter : findings.result.draws)
        fmt::format_to(out, ",{}", parameter[chain][draw]);
      text += '\n';
    }
  }
  return text;
}

}  // namespace shoal::study
