#include <benchmark/benchmark.h>

#include <algorithm>

#include "core/model_threads.hpp"
#include "infer/known_problems.hpp"
#include "infer/sampler.hpp"
#include "infer/warm_up.hpp"

namespace shoal::infer {
namespace {

using testing::ridge_problem;

Result run(const Problem& problem, const SamplerOptions& options) {
  Observer nobody;
  return sample(problem, options, nobody);
}

/// The ridge's roughness, from an argument in hundredths.
double roughness(const benchmark::State& state) {
  return static_cast<double>(state.range(0)) / 100;
}

void metropolis_step(benchmark::State& state) {
  Problem problem = testing::linear_problem();
  problem.levels = {problem.levels.back()};
  const SamplerOptions options{.chains = 1, .proposal = Kernel::random_walk};
  const Plan plan(problem, options);
  Observer nobody;
  Solves solves(problem, nobody);
  std::vector<std::string> notes;
  Workshop shop{problem, options, plan, solves, notes};
  const std::unique_ptr<Ensemble> ensemble = warm_up(shop);
  while (state.KeepRunningBatch(1000)) ensemble->run(1000);
}
BENCHMARK(metropolis_step);

/// A whole study, with its fits, whose level 0 is a Gaussian process of 512 points as in the paper.
void a_million_and_a_half_surrogate_steps(benchmark::State& state) {
  Problem problem = ridge_problem();
  problem.levels[0] = {.source = Surrogate{.of = 1, .points = 512}};
  for ([[maybe_unused]] auto round : state) {
    state.counters["level_0_evaluations"] =
        static_cast<double>(run(problem, {.draws = 940}).levels[0].tally.evaluations);
  }
}
BENCHMARK(a_million_and_a_half_surrogate_steps)->Iterations(1)->Unit(benchmark::kSecond);

/// The smaller bulk ESS per finest solve after warm-up, in 2,000 draws, as the median over seeds.
void ridge_efficiency(benchmark::State& state) {
  const Problem problem = ridge_problem(roughness(state));
  Vector efficiencies;
  for ([[maybe_unused]] auto round : state) {
    const Result result = run(problem, {.seed = efficiencies.size(), .draws = 500});
    const double ess = std::min(result.parameters[0].mixing.ess_bulk, result.parameters[1].mixing.ess_bulk);
    // No step costs more than one solve.
    efficiencies.push_back(ess / static_cast<double>(result.levels.back().tally.steps));
  }
  state.counters["ess_per_fine_solve"] = median(efficiencies);
}
BENCHMARK(ridge_efficiency)->Arg(0)->Arg(15)->Arg(40)->Iterations(32)->Unit(benchmark::kMillisecond);

/// How many independent draws would give the error that 154 finest solves do, warm-up included. The error is
/// the root mean square over the seeds, in the worse parameter.
void ridge_worth_of_154_solves(benchmark::State& state) {
  const testing::Truth truth = state.range(0) == 0    ? testing::ridge_truth
                               : state.range(0) == 15 ? testing::Truth{{1.331, 6.259}, {19.844, 50.676}}
                                                      : testing::Truth{{1.549, 5.910}, {20.303, 51.796}};
  const Problem problem = ridge_problem(roughness(state));
  std::vector<Result> results;
  for ([[maybe_unused]] auto round : state)
    results.push_back(run(problem, {.seed = results.size(), .max_solves = 154}));
  for (const auto& [name, estimator] :
       {std::pair{"plain", &Estimates::plain}, {"multilevel", &Estimates::multilevel}}) {
    Vector worse;
    Vector mean_squares(2);
    for (const Result& result : results) {
      Vector squares(2);
      for (std::size_t i = 0; i < 2; ++i)
        squares[i] =
            std::pow(((result.parameter_means[i].*estimator).mean - truth.means[i]) / truth.sds[i], 2);
      add_multiple(1 / static_cast<double>(results.size()), squares, mean_squares);
      worse.push_back(std::ranges::max(squares));
    }
    state.counters[name] = 1 / std::ranges::max(mean_squares);
    state.counters[std::string(name) + "_median"] = 1 / median(worse);
  }
}
BENCHMARK(ridge_worth_of_154_solves)->Arg(0)->Arg(15)->Arg(40)->Iterations(32)->Unit(benchmark::kMillisecond);

/// The sd along a curved tail over the true one, in runs that stop as soon as they have converged.
void banana_sd_at_first_convergence(benchmark::State& state) {
  const Problem problem = testing::analytic_problem(testing::banana, 30);
  Vector shares;
  for ([[maybe_unused]] auto round : state) {
    const Result result = run(problem, {.seed = shares.size()});
    shares.push_back(result.parameters[1].moments.sd / testing::banana_truth.sds[1]);
  }
  state.counters["share_of_true_sd"] = moments(shares).mean;
}
BENCHMARK(banana_sd_at_first_convergence)->Iterations(64)->Unit(benchmark::kMillisecond);

/// One chain of 1,000 draws on 16 workers, whose finest solves sleep. One worker would need at least the
/// sleep of every solve that the chain used, so the speed-up is a lower bound.
void ridge_solved_ahead(benchmark::State& state) {
  static constexpr auto sleep = std::chrono::milliseconds(50);
  ModelThreads workers({std::make_shared<testing::FunctionModel>("fine", 2, 4,
                                                                 [](const Vector& x) {
                                                                   std::this_thread::sleep_for(sleep);
                                                                   return testing::ridge_outputs(x, 2);
                                                                 })},
                       16);
  Problem problem = ridge_problem();
  const Result alone = run(problem, {.chains = 1, .draws = 1000});
  problem.levels[2].source = Solved{&workers, "fine"};
  for ([[maybe_unused]] auto round : state) {
    const TimePoint began = Clock::now();
    const Result result = run(problem, {.chains = 1, .draws = 1000});
    const LevelTally& tally = result.levels[2].tally;
    state.counters["speed_up"] =
        static_cast<double>(tally.used()) * seconds(sleep) / seconds(Clock::now() - began);
    state.counters["unused_solves"] = static_cast<double>(tally.unused);
    if (result.draws != alone.draws) state.SkipWithError("the draws differ");
  }
}
BENCHMARK(ridge_solved_ahead)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

/// Sums of 50 sine waves, observed at 1,000 times. The coarse model damps and bends them.
void fifty_parameters_and_a_thousand_outputs(benchmark::State& state) {
  static constexpr std::size_t inputs = 50;
  static constexpr std::size_t outputs = 1000;
  Vectors waves(inputs, Vector(outputs));
  for (std::size_t k = 0; k < inputs; ++k) {
    for (std::size_t t = 0; t < outputs; ++t)
      waves[k][t] = std::sin(3.14e-3 * static_cast<double>((k + 1) * t)) / static_cast<double>(k + 1);
  }
  const auto model = [&](double damping) {
    return std::make_shared<testing::FunctionModel>(
        "waves", inputs, outputs, [&waves, damping](const Vector& x) {
          Vector sum(outputs);
          for (std::size_t k = 0; k < inputs; ++k)
            add_multiple(x[k] * (1 - damping * static_cast<double>(k + 1) / inputs), waves[k], sum);
          for (double& value : sum) value += damping * (1 + 0.1 * value * value);
          return sum;
        });
  };
  Problem problem{.prior = Prior(std::vector(inputs, Distribution::normal(0, 1))),
                  .levels = {{Direct{model(0.1)}}, {Direct{model(0)}}}};
  RandomStream random("waves", {});
  const Covariance noise = Covariance::diagonal(Vector(outputs, 0.04));
  Vector data;
  noise.draw(model(0)->evaluate({problem.prior.draw(random)}, {})[0], random, data);
  problem.likelihood = {data, noise};
  if (state.range(0) == 1) {
    problem.levels[0] = {Surrogate{.of = 1, .points = 256}};
  } else {
    problem.levels[0].subchain = 500;  // As for a costly level.
  }
  for ([[maybe_unused]] auto round : state) {
    const Result result = run(problem, {.max_solves = 5000});
    state.SetLabel(result.proposal + ", " + result.correction + (result.converged ? "" : ", not converged"));
    state.counters["fine_solves"] = static_cast<double>(result.levels[1].tally.evaluations);
    state.counters["acceptance"] = result.levels[1].tally.acceptance();
  }
}
BENCHMARK(fifty_parameters_and_a_thousand_outputs)
    ->ArgName("surrogate")
    ->Arg(0)
    ->Arg(1)
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace shoal::infer
