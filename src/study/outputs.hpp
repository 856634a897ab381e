#pragma once

#include "infer/sampler.hpp"
#include "study/predictive.hpp"
#include "study/problem_file.hpp"

// The files that an inference study writes. Their JSON is described in web/src/data.ts.
namespace shoal::study {

struct Findings {
  const ProblemFile& file;
  const infer::Result& result;
  const Predictive& predictive;
  const Json::Array& series;
};

Json parameter_summary(const infer::Diagnostics& found, const infer::Estimate& multilevel);
Json::Object summary(const Findings& findings);
Json::Object report_data(const Findings& findings);

}  // namespace shoal::study
