#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdlib>
#include <numeric>

#include "core/files.hpp"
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
  Vector sums(process.outputs());
  Vector variances = sums;
  process.add_prediction(data.points[0], sums, variances);
  for ([[maybe_unused]] auto round : state) process.add_prediction(data.points[0], sums, variances);
  benchmark::DoNotOptimize(variances);
}
BENCHMARK(predict_with_variance)->Args({512, 2, 4})->Unit(benchmark::kMicrosecond);

/// bench/surrogate.py names a saved surrogate here, and gives its data and kernel to scikit-learn too.
const char* const saved_file = std::getenv("SHOAL_BENCH_SURROGATE");

/// A saved process with one kernel, and other points to ask it about.
struct Saved {
  Json file = Json::parse(read_file(saved_file, 1 << 26));
  Vectors points = to_vectors(file.at("points"));
  Vectors values = to_vectors(file.at("values"));
  Vectors questions = to_vectors(file.at("questions"));
  Hyperparameters hyperparameters{Family::matern52, to_vectors(Json::Array{kernel().at("length_scales")})[0],
                                  kernel().at("nugget").number()};

  const Json& kernel() const { return file.at("kernels").array().at(0); }
};

void saved_predict(benchmark::State& state) {
  const Saved saved;
  GroupChoice choice{Sizes(saved.values[0].size()), Vector(saved.values[0].size()), saved.hyperparameters};
  std::iota(choice.outputs.begin(), choice.outputs.end(), 0);
  const auto process = GaussianProcess::restore(saved.points, saved.values, {choice});
  Vector sums(process.outputs());
  Vector variances(state.range(0) == 1 ? sums.size() : 0);
  process.add_prediction(saved.questions[0], sums, variances);
  while (state.KeepRunningBatch(std::ssize(saved.questions))) {
    for (const Vector& x : saved.questions) process.add_prediction(x, sums, variances);
  }
  benchmark::DoNotOptimize(sums);
}

void saved_fit_step(benchmark::State& state) {
  const Saved saved;
  const Vectors columns = transposed(saved.values);
  MarginalLikelihood likelihood(saved.points, columns);
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(likelihood.gradient(likelihood.condition(saved.hyperparameters).value()));
}

[[maybe_unused]] const bool registered =
    saved_file && benchmark::RegisterBenchmark("saved_predict", saved_predict)->Arg(0)->Arg(1) &&
    benchmark::RegisterBenchmark("saved_fit_step", saved_fit_step);

}  // namespace
}  // namespace shoal::surrogate
