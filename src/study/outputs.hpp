#pragma once

#include "infer/sampler.hpp"
#include "study/predictive.hpp"
#include "study/problem_file.hpp"
#include "study/timeline.hpp"

// The files that an inference study writes. Their JSON is described in web/src/data.ts.
namespace shoal::study {

struct Findings {
  const ProblemFile& file;
  const infer::Result& result;
  const Timeline& timeline;
  const Predictive& predictive;
  const Json::Array& series;
  double wall_seconds;
};

Json summary(const Findings& findings);
std::string report_html(const Findings& findings);

}  // namespace shoal::study
