// ADER-DG of degree 4 in float on a deep sea with no limited cell, against this core's peak arithmetic.
#include "hyperbolic/targets.hpp"

#include <benchmark/benchmark.h>

#include <ctime>

#include "hyperbolic/dg_run.hpp"
#include "tsunami/water_dg.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "../bench/tsunami/dg_kernel.cpp"
#include <hwy/foreach_target.h>

#include "hyperbolic/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::tsunami::HWY_NAMESPACE {

/// Does nothing but independent multiply-adds in registers, and returns how many operations that was.
double multiply_and_add(float factor) {
  using V = hyperbolic::HWY_NAMESPACE::Lanes<float>;
  constexpr int chains = 12, rounds = 10'000'000;
  std::array<V, chains> values;
#pragma GCC unroll 12
  for (int k = 0; k < chains; ++k) values[k] = V::counting() + k;
  for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (int k = 0; k < chains; ++k) values[k] = mul_add(values[k], factor, factor);
  }
#pragma GCC unroll 12
  for (int k = 0; k < chains; ++k) benchmark::DoNotOptimize(values[k].largest());
  return 2.0 * chains * rounds * V::count;
}

}  // namespace shoal::tsunami::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::tsunami {

HWY_EXPORT(multiply_and_add);

namespace {

double cpu_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

double peak_operations_per_second() {
  double best = 0;
  for (int round = 0; round < 5; ++round) {
    const double start = cpu_seconds();
    const double operations = HWY_DYNAMIC_DISPATCH(multiply_and_add)(0.5F);
    best = std::max(best, operations / (cpu_seconds() - start));
  }
  return best;
}

/// Counted from the source for a cell's step. A multiply-add is two, and any other arithmetic one.
constexpr double operations_per_step() {
  constexpr int nodes = 25, face_nodes = 20, stages = 3;
  constexpr int derivatives = 8 * 5 * 26 + 3 * nodes;  // Eight along five lines each, and three sums.
  constexpr int predictor = stages * (22 * nodes + derivatives) + 6 * nodes + 18 * face_nodes;
  constexpr int corrector = 35 * face_nodes;
  constexpr int limiter = 30 * nodes + (45 + 81) * 9 + 2 * 81;
  return predictor + corrector + limiter;
}

void dg_kernel(benchmark::State& state) {
  const int cells = static_cast<int>(state.range(0));
  const hyperbolic::Grid grid = hyperbolic::box_of(cells, cells, 1e6, 1e6);
  const auto swell = [](int column, int row, std::span<double> means) {
    for (; !means.empty(); means = means.subspan(4)) {
      means[excess] = 1 + 0.01 * ((column + row) % 2);
      means[bed] = -4000;
    }
    return false;
  };
  hyperbolic::AderDg<float> solver(grid, shallow_water_equations({}), swell,
                                   hyperbolic::smooth_and_periodic(4));
  const double start = cpu_seconds();
  for ([[maybe_unused]] const auto round : state) solver.step_towards(INFINITY);
  const double seconds = (cpu_seconds() - start) / solver.cell_steps()[0];
  const double peak = peak_operations_per_second();
  state.counters["ns_per_cell_step"] = 1e9 * seconds;
  state.counters["GFLOPS"] = operations_per_step() / seconds / 1e9;
  state.counters["peak_GFLOPS"] = peak / 1e9;
  state.counters["share_of_peak"] = operations_per_step() / seconds / peak;
}

BENCHMARK(dg_kernel)->Arg(80)->Arg(240)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace shoal::tsunami
#endif
