#include <benchmark/benchmark.h>

#include <algorithm>
#include <latch>

#include "pool/pool.hpp"
#include "support/served_model.hpp"

namespace shoal::pool {
namespace {

/// Returns its input, and notes how long it sat idle before each call.
class Echo final : public Model {
 public:
  explicit Echo(std::size_t size) : size_(size) {}

  std::string name() const override { return "echo"; }
  Sizes input_sizes(const Json& /*config*/) const override { return {size_}; }
  Sizes output_sizes(const Json& /*config*/) const override { return {size_}; }
  Vectors evaluate(const Vectors& inputs, const Json& /*config*/) const override {
    const TimePoint now = Clock::now();
    gaps_.push_back(seconds(now - std::exchange(last_call_, now)));
    return inputs;
  }

  double median_gap() const {
    std::ranges::sort(gaps_);
    return gaps_.at(gaps_.size() / 2);
  }

 private:
  std::size_t size_;
  mutable TimePoint last_call_ = Clock::now();
  mutable std::vector<double> gaps_;
};

/// From the Evaluator through HTTP to one of shoal's own servers and back, with the queue kept full.
void pool_to_own_server(benchmark::State& state) {
  const auto model = std::make_shared<Echo>(state.range(0));
  const testing::ServedModel server(model);
  const auto pool = start_pool({.urls = {server.url()}});
  Request request{.model = "echo", .inputs = {Vector(state.range(0))}};
  std::ranges::generate(request.inputs[0], [n = 0]() mutable { return ++n / 7.0; });
  const std::ptrdiff_t queued = state.range(1);
  while (state.KeepRunningBatch(queued)) {
    std::latch answered(queued);
    for (std::ptrdiff_t i = 0; i < queued; ++i) {
      pool->submit(request, [&](const Outcome& outcome) {
        benchmark::DoNotOptimize(std::get<Vectors>(outcome.result).data());
        answered.count_down();
      });
    }
    answered.wait();
  }
  if (queued > 1) state.counters["idle_gap_us"] = 1e6 * model->median_gap();
}
BENCHMARK(pool_to_own_server)
    ->ArgNames({"numbers", "queued"})
    ->Args({2, 1000})
    ->Args({1'000'000, 1})
    ->UseRealTime()
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace shoal::pool
