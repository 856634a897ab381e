#include <benchmark/benchmark.h>

#include <cmath>

#include "surrogate/design.hpp"
#include "surrogate/gaussian_process.hpp"

namespace shoal::surrogate {
namespace {

struct Data {
  Vectors points;
  Vectors values;
};

/// Arguments: points, inputs, outputs.
Data noisy_waves(const benchmark::State& state) {
  Data data{.points = latin_hypercube(state.range(0), state.range(1), {"design", {}})};
  RandomStream noise("noise", {});
  for (const Vector& x : data.points) {
    Vector& row = data.values.emplace_back();
    for (int k = 1; k <= state.range(2); ++k) {
      row.push_back(std::sin(5 * x.front() + k) * std::cos(3 * x.back()) + 0.01 * noise.normal());
    }
  }
  return data;
}

void fit(benchmark::State& state) {
  const Data data = noisy_waves(state);
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(GaussianProcess(data.points, data.values));
}
BENCHMARK(fit)
    ->Args({40, 2, 4})
    ->Args({512, 2, 1})
    ->Args({512, 2, 4})
    ->Args({512, 8, 1000})
    ->Unit(benchmark::kMillisecond);

/// One evaluation of the likelihood and its gradient.
void fit_step(benchmark::State& state) {
  const Data data = noisy_waves(state);
  const Vectors columns = transposed(data.values);
  MarginalLikelihood likelihood(data.points, columns);
  const Hyperparameters hyperparameters{Family::matern52, Vector(state.range(1), 0.5), 1e-3};
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(likelihood.gradient(likelihood.condition(hyperparameters).value()));
  state.counters["flops"] = {std::pow(state.range(0), 3), benchmark::Counter::kIsIterationInvariantRate};
}
BENCHMARK(fit_step)->Args({512, 2, 4})->Args({2048, 8, 4})->Unit(benchmark::kMillisecond);

/// A fourth argument of 1 makes the outputs share a kernel.
void predict(benchmark::State& state) {
  const Data data = noisy_waves(state);
  const GaussianProcess process(data.points, data.values, {.shared_kernel = state.range(3) == 1});
  Vector sums(process.outputs());
  for ([[maybe_unused]] auto round : state) process.add_prediction(data.points[0], sums);
  benchmark::DoNotOptimize(sums);
}
BENCHMARK(predict)
    ->Args({512, 2, 4, 0})
    ->Args({512, 2, 4, 1})
    ->Args({512, 2, 1000, 1})
    ->Unit(benchmark::kMicrosecond);

void predict_with_variance(benchmark::State& state) {
  const Data data = noisy_waves(state);
  const GaussianProcess process(data.points, data.values, {.shared_kernel = true});
  Vector sums = process.variances(data.points[0]);
  for ([[maybe_unused]] auto round : state) {
    process.add_prediction(data.points[0], sums);
    benchmark::DoNotOptimize(process.variances(data.points[0]));
  }
}
BENCHMARK(predict_with_variance)->Args({512, 2, 4})->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace shoal::surrogate
