#include "study/predictive.hpp"

#include <algorithm>

namespace shoal::study {
namespace {

constexpr std::size_t max_replicates = 8000;
constexpr std::size_t max_numbers = 8'000'000;

}  // namespace

Predictive::Predictive(const infer::Problem& problem, const infer::SamplerOptions& options)
    : problem_(problem), seed_(options.seed) {
  const std::size_t per_chain =
      std::min(max_replicates, max_numbers / problem_.likelihood.outputs()) / options.chains;
  if (problem_.likelihood.has_data())
    chains_.assign(options.chains, {.kept = infer::Thinned<Replicate>(std::max<std::size_t>(per_chain, 1))});
}

void Predictive::add(const infer::Draw& draw) {
  if (chains_.empty()) return;
  Chain& chain = chains_[draw.chain];
  chain.kept.offer([&] {
    const Vector outputs(draw.outputs.begin(), draw.outputs.end());
    const double scale = problem_.noise_scale_at({draw.parameters.begin(), draw.parameters.end()}) *
                         std::sqrt(problem_.levels.back().variance_scale.value_or(1));
    Replicate replicate{.draw = chain.draws, .values = outputs};
    RandomStream random("replicate", {.seed = seed_, .chain = draw.chain, .step = chain.draws});
    const infer::Covariance& noise = problem_.likelihood.noise();
    noise.draw(outputs, random, replicate.values, scale);
    replicate.own_chi_square = noise.distance_squared(replicate.values, outputs) / (scale * scale);
    replicate.observed_chi_square =
        noise.distance_squared(problem_.likelihood.observed(), outputs) / (scale * scale);
    return replicate;
  });
  ++chain.draws;
}

std::vector<std::vector<Replicate>> Predictive::replicates() const {
  std::vector<std::vector<Replicate>> all;
  all.reserve(chains_.size());
  for (const Chain& chain : chains_) all.push_back(chain.kept.items());
  return all;
}

double Predictive::p_value() const {
  double worse = 0;
  double count = 0;
  for (const Chain& chain : chains_) {
    for (const Replicate& replicate : chain.kept.items()) {
      worse += replicate.own_chi_square >= replicate.observed_chi_square ? 1 : 0;
      ++count;
    }
  }
  return worse / count;
}

}  // namespace shoal::study
