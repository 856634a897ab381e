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

void predict(benchmark::State& state) {
  const Data data = noisy_waves(state);
  const GaussianProcess process(data.points, data.values);
  Vector sums(process.outputs());
  for ([[maybe_unused]] auto round : state) process.add_prediction(data.points[0], sums);
  benchmark::DoNotOptimize(sums);
}
BENCHMARK(predict)->Args({512, 2, 1})->Args({512, 2, 4})->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace shoal::surrogate
