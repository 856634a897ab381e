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

}  // namespace
}  // namespace shoal::explore
