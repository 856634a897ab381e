#include <condition_variable>

#include "infer/runs.hpp"

namespace shoal::infer {
namespace {

using namespace std::chrono_literals;

Result run_on(Problem problem, std::size_t threads, std::size_t first_costly, SamplerOptions options) {
  const auto evaluator = put_on_threads(problem, threads, first_costly, 1500us);
  return run(problem, options);
}

void expect_same_chains(const Result& alone, const Result& helped) {
  EXPECT_EQ(alone.draws, helped.draws);
  EXPECT_EQ(alone.parameter_means[0].multilevel.mean, helped.parameter_means[0].multilevel.mean);
  for (std::size_t level = 0; level < alone.levels.size(); ++level) {
    EXPECT_EQ(alone.levels[level].tally.unused, 0);
    EXPECT_EQ(alone.levels[level].tally.used(), helped.levels[level].tally.used());
    EXPECT_EQ(alone.levels[level].tally.failures, helped.levels[level].tally.failures);
  }
}

TEST(Lookahead, ChangesNoDrawWhereGuessesOftenFail) {
  Problem problem = ridge_problem(0.4);
  problem.levels[0].subchain = 4;
  problem.levels[1].subchain = 2;
  for (const std::size_t first_costly : {0, 2}) {
    const SamplerOptions options{.chains = 2, .draws = 40, .warmup = 10, .correction = Remedy::none};
    const Result helped = run_on(problem, 12, first_costly, options);
    expect_same_chains(run_on(problem, 1, first_costly, options), helped);
    EXPECT_GT(helped.levels[2].tally.unused, 0);
  }
}

TEST(Lookahead, ChangesNoDrawOfASingleLevelThatFails) {
  const Problem problem = flat_problem({fails_above_half});
  const SamplerOptions options{.chains = 1, .draws = 100, .warmup = 60, .failure_is_rejection = true};
  const Result helped = run_on(problem, 8, 0, options);
  expect_same_chains(run_on(problem, 1, 0, options), helped);
  EXPECT_GT(helped.levels[0].tally.unused, 0);
}

TEST(Lookahead, CanBeTurnedOff) {
  EXPECT_EQ(run_on(flat_problem({flat}), 8, 0, {.chains = 1, .draws = 50, .warmup = 20, .solve_ahead = false})
                .levels[0]
                .tally.unused,
            0);
}

TEST(Lookahead, LetsFourChainsUseThirtyTwoServersAndWastesLittle) {
  // After warm-up, solves wait until all the servers have one.
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t calls = 0;
  std::size_t running = 0;
  bool were_all_busy = false;
  Problem problem = ridge_problem();
  problem.levels[2] = direct_level(2, 4, [&](const Vector& x) {
    std::unique_lock lock(mutex);
    if (++running == 32) were_all_busy = true;
    changed.notify_all();
    if (++calls > 50) changed.wait_for(lock, 2s, [&] { return were_all_busy; });
    --running;
    return ridge_outputs(x, 2);
  });
  const Result result = run_on(problem, 32, 2, {.draws = 60});
  EXPECT_TRUE(were_all_busy);
  EXPECT_LT(result.levels[2].tally.unused, result.levels[2].tally.used() / 2);
}

}  // namespace
}  // namespace shoal::infer
