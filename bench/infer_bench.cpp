#include <benchmark/benchmark.h>

#include <algorithm>

#include "infer/ensemble.hpp"
#include "infer/known_problems.hpp"
#include "infer/sampler.hpp"

namespace shoal::infer {
namespace {

void metropolis_step(benchmark::State& state) {
  Problem problem = testing::linear_problem();
  problem.levels = {problem.levels.back()};
  Observer nobody;
  Solves solves(problem, nobody);
  const Target target{.prior = &problem.prior, .stages = {{.likelihood = problem.likelihood}}};
  Ensemble ensemble(target, {Covariance::diagonal(Vector(3, 0.1))},
                    viable_states(target, {{1, 0, 0}}, {}, solves), {}, solves);
  while (state.KeepRunningBatch(1000)) ensemble.run(1000);
}
BENCHMARK(metropolis_step);

/// The smaller bulk ESS per finest solve after warm-up, as the median over seeds. The argument is the
/// ridge's roughness in hundredths.
void ridge_efficiency(benchmark::State& state) {
  const Problem problem = testing::ridge_problem(static_cast<double>(state.range(0)) / 100);
  Observer nobody;
  Vector efficiencies;
  for ([[maybe_unused]] auto round : state) {
    const Result result = sample(problem, {.seed = efficiencies.size(), .draws = 500}, nobody);
    const double ess = std::min(result.parameters[0].mixing.ess_bulk, result.parameters[1].mixing.ess_bulk);
    efficiencies.push_back(ess / static_cast<double>(result.levels.back().tally.steps));
  }
  std::ranges::sort(efficiencies);
  state.counters["ess_per_fine_solve"] = quantile_of_sorted(efficiencies, 0.5);
}
BENCHMARK(ridge_efficiency)->Arg(0)->Arg(15)->Arg(40)->Iterations(32)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace shoal::infer
