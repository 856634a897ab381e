// Tohoku to 7000 s: error against CPU time for both schemes, then ADER-DG's memory and its gain from a second
// thread. The error is the rms difference of both gauges' series from those of the finest ADER-DG grid.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <cmath>

#include "tsunami/simulator.hpp"
#include "tsunami/tohoku.hpp"

namespace shoal::tsunami {
namespace {

Simulator tohoku(const Level& level, int threads) {
  const char* folder = std::getenv("SHOAL_REFERENCE_DIR");
  Scenario scenario =
      folder && *folder ? tohoku_ucsb(std::filesystem::path(folder) / "tohoku") : tohoku_example();
  scenario.domain.end_time = 7000;
  scenario.levels = {level};
  return {scenario, threads};
}

Level ader_dg(int cells, int degree = 4, Precision precision = Precision::float32) {
  return {{cells, cells}, precision, Scheme::ader_dg, degree};
}

/// At the run's own times, between which the reference is linear.
double rms_difference(const Outcome& run, const Outcome& reference) {
  double sum = 0;
  for (std::size_t k = 0, after = 1; k < run.times.size(); ++k) {
    while (reference.times[after] < run.times[k]) ++after;
    const double before = reference.times[after - 1];
    const double share = (run.times[k] - before) / (reference.times[after] - before);
    for (std::size_t gauge = 0; gauge < run.series.size(); ++gauge) {
      const std::vector<double>& heights = reference.series[gauge];
      sum += std::pow(run.series[gauge][k] - std::lerp(heights[after - 1], heights[after], share), 2);
    }
  }
  return std::sqrt(sum / static_cast<double>(run.times.size() * run.series.size()));
}

void solve(benchmark::State& state, const Level& level, bool is_reference) {
  static Outcome reference;
  const Simulator simulator = tohoku(level, 1);
  simulator.bed_of(0);
  Outcome outcome;
  for ([[maybe_unused]] const auto round : state) outcome = simulator.run(0, {});
  state.counters["peak_s"] = outcome.peaks[0].time;
  state.counters["peak_m"] = outcome.peaks[0].height;
  if (is_reference) {
    reference = outcome;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["process_MB"] = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
  } else if (!reference.times.empty()) {
    state.counters["error_mm"] = 1e3 * rms_difference(outcome, reference);
  }
}

void two_threads(benchmark::State& state) {
  const auto seconds = [](int threads) {
    const Simulator simulator = tohoku(ader_dg(81), threads);
    simulator.bed_of(0);
    const auto start = std::chrono::steady_clock::now();
    simulator.run(0, {});
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  double one = INFINITY, two = INFINITY;
  for ([[maybe_unused]] const auto round : state) {
    one = std::min(one, seconds(1));
    two = std::min(two, seconds(2));
  }
  state.counters["times_one_thread"] = one / two;
}

void add(const Level& level, bool is_reference = false) {
  const std::string name =
      fmt::format("schemes/{}/{}{}", level.degree > 0 ? fmt::format("degree_{}", level.degree) : "fv",
                  level.cells[0], level.precision == Precision::float64 ? "/double" : "");
  benchmark::RegisterBenchmark(name.c_str(), solve, level, is_reference)
      ->Unit(benchmark::kSecond)
      ->Iterations(1);
}

[[maybe_unused]] const bool registered = [] {
  add(ader_dg(243), true);
  for (const int cells : {27, 41, 54, 81, 122}) add(ader_dg(cells));
  add(ader_dg(81, 4, Precision::float64));
  add(ader_dg(146, 2));
  add(ader_dg(49, 7));
  for (const int cells : {135, 270, 405, 729, 1215}) add({{cells, cells}});
  return true;
}();

BENCHMARK(two_threads)->Name("schemes/degree_4/81/two_threads")->Iterations(3)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace shoal::tsunami
