#include "jobs/plan.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <numeric>

#include "jobs/holding.hpp"

namespace shoal::jobs {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr double hour = 3600;

Load waiting(std::size_t count, std::optional<double> usual_seconds, const Resources& resources = {}) {
  return {{.resources = resources, .waiting = count, .usual_seconds = usual_seconds}};
}

/// All the packs that go out before any has started.
std::vector<std::size_t> packs(Load load, const Allocation& allocation = {},
                               std::size_t max_jobs = default_max_jobs) {
  std::vector<std::size_t> all;
  for (std::vector<std::size_t> round;
       !(round = pack_sizes(load, allocation, max_jobs - all.size(), max_jobs)).empty();) {
    for (const std::size_t size : round) load.demand.waiting -= size, load.held += size;
    all.insert(all.end(), round.begin(), round.end());
    load.batches = load.queued_batches = all.size();
  }
  return all;
}

/// How many jobs a host takes before any has ended.
std::size_t taken(Load load, const Machine& machine) {
  while (const std::size_t more = rations({&load, 1}, machine)[0].take) {
    load.demand.waiting -= more;
    load.held += more;
    load.unstarted = load.held - std::min(load.held, machine.lanes());
  }
  return load.held;
}

std::size_t sum(const std::vector<std::size_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
}

TEST(Packing, ShortRunsShareFewJobs) {
  const auto sizes = packs(waiting(10'000, 0.1));
  EXPECT_EQ(sum(sizes), 10'000);
  EXPECT_LE(sizes.size(), 17);
  EXPECT_THAT(packs(waiting(100, 0.01)), ElementsAre(100));
}

TEST(Packing, LongRunsGetAJobEach) {
  EXPECT_EQ(packs(waiting(150, hour)), std::vector<std::size_t>(150, 1));
}

TEST(Packing, RunsOfUnknownLengthAllGoOutInFewJobs) {
  EXPECT_EQ(packs(waiting(2000, std::nullopt)), std::vector<std::size_t>(16, 125));
  EXPECT_THAT(packs(waiting(5, std::nullopt)), ElementsAre(1, 1, 1, 1, 1));
}

TEST(Packing, RunsThatGoOnAndOnCorrectTheGuess) {
  Load load = waiting(50, std::nullopt);
  load.running_for = {700};
  EXPECT_EQ(packs(load), std::vector<std::size_t>(50, 1));
  EXPECT_TRUE(is_stuck(61, std::nullopt));
  EXPECT_FALSE(is_stuck(61, 50));
}

TEST(Packing, TheUsersSizeIsKept) {
  EXPECT_THAT(packs(waiting(25, hour, {.pack = 10})), ElementsAre(10, 10, 5));
  EXPECT_THAT(packs(waiting(25, 0.1, {.at_once = 3, .pack = 1})), ElementsAre(1, 1, 1));
  EXPECT_THAT(packs(waiting(25, 0.1), {}, 0), IsEmpty());
}

TEST(Packing, RunsShareTheCoresOfAnAllocationUnlessTheyUseMpi) {
  EXPECT_EQ(pack_width({.omp_threads = 3}, {.cores = 16}), 5);
  EXPECT_EQ(pack_width({.omp_threads = 32}, {.cores = 16}), 1);
  EXPECT_EQ(pack_width({.mpi_procs = 2}, {.cores = 16}), 1);
  EXPECT_THAT(packs(waiting(32, hour), {.cores = 8}), Each(8));
}

TEST(Packing, NoAutomaticPackIsExpectedToUseOverHalfItsWallTime) {
  EXPECT_TRUE(rc::check([] {
    const double each = *rc::gen::inRange(1, 100'000) / 10.0;
    const Allocation allocation{*rc::gen::inRange(60, 100'000), *rc::gen::inRange<std::size_t>(1, 9)};
    const auto count = *rc::gen::inRange<std::size_t>(1, 50'000);
    const auto max_jobs = *rc::gen::inRange<std::size_t>(1, 300);
    const auto sizes = packs(waiting(count, each), allocation, max_jobs);
    RC_ASSERT(!sizes.empty() && sizes.size() <= max_jobs && sum(sizes) <= count);
    for (const std::size_t size : sizes) {
      const std::size_t turns = (size + allocation.cores - 1) / allocation.cores;
      RC_ASSERT(turns == 1 || turns * each <= *allocation.wall_seconds / 2);
    }
  }));
}

TEST(Feeding, AHostGetsEnoughToLastItsHorizon) {
  EXPECT_EQ(taken(waiting(1000, hour), {.cores = 4}), 8);
  EXPECT_GE(taken(waiting(1000, 0.01), {.cores = 4}), 200);
  EXPECT_GE(taken(waiting(1000, hour), {.cores = 4, .horizon = 72 * hour}), 144);
  EXPECT_EQ(taken(waiting(500, std::nullopt), {.cores = 4, .horizon = 72 * hour}), 500);
  EXPECT_EQ(taken(waiting(500, 1), {.cores = 4, .max_jobs = 0}), 0);
}

TEST(Feeding, ThreadsAndLimitsDecideHowManyRunAtOnce) {
  EXPECT_EQ(Machine{.cores = 8}.width({.mpi_procs = 2, .omp_threads = 2}), 2);
  EXPECT_EQ(Machine{.cores = 8}.width({.at_once = 20}), 20);
  EXPECT_EQ((Machine{.cores = 8, .max_jobs = 3}.width({.at_once = 20})), 3);
}

TEST(Feeding, LessUrgentJobsWaitWhileUrgentOnesDo) {
  std::vector<Load> loads{waiting(100, hour), waiting(100, hour)};
  EXPECT_EQ(rations(loads, {.cores = 2})[1].take, 0);
  loads[0].demand.resources.at_once = 1;
  EXPECT_GT(rations(loads, {.cores = 2})[1].take, 0);
}

TEST(Feeding, AHostOfAGroupLeavesWorkForTheOthers) {
  const Machine machine{.cores = 2, .horizon = 72 * hour};
  Load load = waiting(100, std::nullopt);
  load.demand.hosts = 2;
  EXPECT_EQ(taken(load, machine), 2);
  load.demand.usual_seconds = 60;
  EXPECT_LE(taken(load, machine), 27);

  load.demand.waiting = 0;
  load.held = 22, load.unstarted = 20;
  EXPECT_EQ(rations({&load, 1}, machine)[0].give_back, 15);

  load.demand.usual_seconds = 0.01;
  EXPECT_EQ(rations({&load, 1}, machine)[0].give_back, 0);
  load.running_for = {5, 1};
  EXPECT_EQ(rations({&load, 1}, machine)[0].give_back, 15);
}

TEST(Journal, ALineCountsOnlyOnceItIsWhole) {
  Holding holding({.jobs = {{"a"}, {"ab"}, {"c"}}}, Holding::Stage::out);
  const std::string journal = "\nended a\nstarted ab 17 0 lane .\n\nended c .";
  holding.read_journal(journal, {});
  EXPECT_EQ(holding.jobs.at("a").state, Tracked::State::unstarted);
  EXPECT_EQ(holding.jobs.at("ab").state, Tracked::State::running);
  EXPECT_EQ(holding.jobs.at("c").state, Tracked::State::unstarted);
  holding.read_journal((journal + '\n').substr(holding.journal_bytes), {});
  EXPECT_EQ(holding.jobs.at("c").state, Tracked::State::stopped);
}

}  // namespace
}  // namespace shoal::jobs
