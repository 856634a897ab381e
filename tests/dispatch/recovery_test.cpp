#include "dispatch/recovery.hpp"

#include <gtest/gtest.h>

namespace shoal::dispatch {
namespace {

using namespace std::chrono_literals;

TEST(Recovery, PausesDoubleToALimitUntilWorkIsDone) {
  Recovery recovery;
  for (const auto pause : {50ms, 100ms, 200ms, 400ms, 800ms, 1600ms, 3200ms, 5000ms, 5000ms}) {
    EXPECT_EQ(recovery.on_failure({}), pause);
    recovery.on_up();
  }
  recovery.on_work_done();
  EXPECT_EQ(recovery.on_failure({}), 50ms);
}

TEST(Recovery, GivesUpOnlyAfterBothSeveralFailuresAndSomeTime) {
  Recovery quick;
  for (int i = 0; i < 10; ++i) quick.on_failure(TimePoint(i * 1s));
  EXPECT_FALSE(quick.given_up());
  quick.on_failure(TimePoint(10s));
  EXPECT_TRUE(quick.given_up());

  Recovery slow;
  slow.on_failure(TimePoint(0s));
  slow.on_failure(TimePoint(1h));
  EXPECT_FALSE(slow.given_up());
  slow.on_failure(TimePoint(2h));
  EXPECT_TRUE(slow.given_up());

  slow.on_up();
  slow.on_failure(TimePoint(3h));
  EXPECT_FALSE(slow.given_up());
}

}  // namespace
}  // namespace shoal::dispatch
