#include <benchmark/benchmark.h>

#include "explore/landscapes.hpp"

namespace shoal::explore {
namespace {

/// The optimiser's own time for a solve, on Rosenbrock's valley. Arguments: the parameters, and
/// the solves made before.
void search_step(benchmark::State& state, Optimiser optimiser) {
  const auto before = static_cast<std::size_t>(state.range(1));
  Search search(
      {.dimensions = static_cast<std::size_t>(state.range(0)), .optimiser = optimiser, .budget = 1'000'000});
  run(search, rosenbrock, 1, 1, before);
  for ([[maybe_unused]] auto round : state) run(search, rosenbrock, 1, 1, search.trials().size() + 1);
}
BENCHMARK_CAPTURE(search_step, bayesian, Optimiser::bayesian)
    ->Args({2, 30})
    ->Args({6, 200})
    ->Args({20, 1000})
    ->Iterations(60)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(search_step, evolution, Optimiser::evolution)
    ->Args({20, 1000})
    ->Iterations(20'000)
    ->Unit(benchmark::kMicrosecond);

/// The mean number of solves that bring Branin's function within 0.001 of its minimum.
void solves_to_target(benchmark::State& state, Optimiser optimiser) {
  std::uint64_t seed = 0;
  for ([[maybe_unused]] auto round : state) {
    Search search(
        {.dimensions = 2, .seed = seed++, .optimiser = optimiser, .budget = 100'000, .target = 1e-3});
    run(search, branin);
    state.counters["solves"] += static_cast<double>(search.trials().size());
  }
  state.counters["solves"].flags = benchmark::Counter::kAvgIterations;
}
BENCHMARK_CAPTURE(solves_to_target, bayesian, Optimiser::bayesian)->Iterations(20);
BENCHMARK_CAPTURE(solves_to_target, evolution, Optimiser::evolution)->Iterations(20);

}  // namespace
}  // namespace shoal::explore
