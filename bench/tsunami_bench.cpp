// One solve of Tohoku on 405 x 405 cells, as a server repeats it: on each SIMD target, in double, and
// on two threads. It takes the UCSB case if SHOAL_REFERENCE_DIR is set, and else the shipped example.
#include "hyperbolic/targets.hpp"

#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include <chrono>
#include <cstdlib>

#include "tsunami/simulator.hpp"
#include "tsunami/tohoku.hpp"

namespace shoal::tsunami {
namespace {

double seconds_per_solve(benchmark::State& state, std::int64_t target, Precision precision, int threads) {
  const char* reference = std::getenv("SHOAL_REFERENCE_DIR");
  const bool ucsb = reference && *reference;
  Scenario scenario = ucsb ? tohoku_ucsb(std::filesystem::path(reference) / "tohoku") : tohoku_example();
  scenario.levels = {{{405, 405}, precision}};
  const Simulator simulator(scenario, threads);
  simulator.bed_of(0);
  hwy::SetSupportedTargetsForTest(target);
  const auto start = std::chrono::steady_clock::now();
  for ([[maybe_unused]] const auto round : state) benchmark::DoNotOptimize(simulator.run(0, {}));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  hwy::SetSupportedTargetsForTest(0);
  state.SetLabel(ucsb ? "UCSB" : "example");
  return elapsed.count() / static_cast<double>(state.iterations());
}

/// Stores its time in `result`, and reports its speed over that of an earlier case as `ratio`.
void add_case(const std::string& name, std::int64_t target, Precision precision, int threads,
              const char* ratio, double* against, double* result) {
  benchmark::RegisterBenchmark(("tohoku/" + name).c_str(),
                               [=](benchmark::State& state) {
                                 *result = seconds_per_solve(state, target, precision, threads);
                                 if (*against > 0) state.counters[ratio] = *against / *result;
                               })
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime();
}

[[maybe_unused]] const bool registered = [] {
  static double scalar = 0, best = 0, other = 0;
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();  // Best first.
  for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
    add_case(hwy::TargetName(*target), *target, Precision::float32, 1, "times_scalar", &scalar,
             target == targets.rbegin() ? &scalar : &best);
  }
  add_case("double", targets.front(), Precision::float64, 1, "times_float", &best, &other);
  add_case("two_threads", targets.front(), Precision::float32, 2, "times_one_thread", &best, &other);
  return true;
}();

}  // namespace
}  // namespace shoal::tsunami
