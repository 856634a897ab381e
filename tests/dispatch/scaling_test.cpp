#include "dispatch/scaling.hpp"

#include <gmock/gmock.h>

#include "dispatch/chance.hpp"

namespace shoal::dispatch {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TimePoint at(Clock::duration time) {
  return TimePoint(time);
}

constexpr Member busy{.up = true, .busy = true};
constexpr Member pending{.up = false, .busy = false};

TEST(Scaler, ShortBurstsAddNothingAndALastingQueueDoublesThePool) {
  Scaler scaler({1, 100, 60s}, at(0s));
  const std::vector members(3, busy);
  EXPECT_EQ(scaler.decide(at(0ms), 50, members).add, 0);
  EXPECT_EQ(scaler.decide(at(250ms), 0, members).add, 0);
  EXPECT_EQ(scaler.decide(at(500ms), 50, members).add, 0);
  EXPECT_EQ(scaler.decide(at(1000ms), 50, members).add, 3);
}

TEST(Scaler, PendingServersCoverWaitingRequests) {
  Scaler scaler({1, 100, 60s}, at(0s));
  const std::vector members{busy, pending, pending};
  scaler.decide(at(0s), 2, members);
  EXPECT_EQ(scaler.decide(at(1h), 2, members).add, 0);
  EXPECT_EQ(scaler.decide(at(2h), 3, members).add, 1);
}

TEST(Scaler, AnEmptyPoolGrowsAtOnce) {
  EXPECT_EQ(Scaler({0, 4, 60s}, at(0s)).decide(at(0s), 1, {}).add, 1);
}

TEST(Scaler, PendingServersGoBeforeIdleOnes) {
  Scaler scaler({1, 4, 60s}, at(0s));
  const std::vector members{Member{.up = true, .busy = false, .idle_since = at(0s)}, pending};
  EXPECT_THAT(scaler.decide(at(59s), 0, members).release, IsEmpty());
  EXPECT_THAT(scaler.decide(at(60s), 0, members).release, ElementsAre(1));
}

/// Servers that come up after random delays, under a demand for so many at once.
struct Simulation {
  void step(std::size_t demand) {
    now += 250ms;
    for (Member& member : members) {
      if (member.busy || (!member.up && below(3) == 0)) member = {true, false, now};
      member.busy = member.up && demand > 0;
      demand -= member.busy ? 1 : 0;
    }
    auto [add, release] = scaler.decide(now, demand, members);
    RC_ASSERT(add <= demand);
    RC_ASSERT(release.empty() || demand == 0);
    std::ranges::sort(release, std::greater{});
    for (const std::size_t index : release) {
      RC_ASSERT(!members[index].busy);
      RC_ASSERT(!members[index].up || now - members[index].idle_since >= rule.idle_timeout);
      members.erase(members.begin() + index);
    }
    members.insert(members.end(), add, pending);
    RC_ASSERT(members.size() >= rule.least && members.size() <= rule.most);
  }

  ScalingRule rule;
  TimePoint now;
  Scaler scaler{rule, now};
  std::vector<Member> members = std::vector(rule.least, pending);
};

TEST(Scaler, PoolStaysWithinItsBoundsKeepsBusyServersAndSettlesOnTheDemand) {
  EXPECT_TRUE(rc::check([] {
    const std::size_t least = below(3);
    Simulation pool{{least, least + 1 + below(12), 1s * (1 + below(3))}};
    for (int step = 0; step < 30; ++step) pool.step(below(2) * below(20));
    const std::size_t demand = below(20);
    for (int step = 0; step < 80; ++step) pool.step(demand);
    RC_ASSERT(pool.members.size() == std::clamp(demand, pool.rule.least, pool.rule.most));
  }));
}

TEST(Handover, ComesInTimeForTheLongestSolveAndLeavesEveryServerTimeToWork) {
  EXPECT_TRUE(rc::check([] {
    const Clock::duration life = 1s * (10 << below(14));
    const Clock::duration solve = 1ms * (1 << below(26));
    const auto [replace, drain] = plan_handover(at(1h), at(1h + life), solve);
    RC_ASSERT(replace >= at(1h + life / 4) && replace < drain);
    RC_ASSERT(drain >= at(1h + life / 2));
    RC_ASSERT(solve > life / 2 || drain + solve <= at(1h + life));
  }));
}

}  // namespace
}  // namespace shoal::dispatch
