#include "dispatch/dispatcher.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <map>

namespace shoal::dispatch {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

TimePoint at(Clock::duration time) {
  return TimePoint(time);
}

Dispatcher with_slots(std::size_t count) {
  Dispatcher dispatcher;
  for (std::size_t i = 0; i < count; ++i) dispatcher.on_slot_up(dispatcher.add_slot());
  return dispatcher;
}

TEST(Dispatcher, HigherPriorityGoesFirstAndEqualsInTheOrderTheyCame) {
  Dispatcher dispatcher = with_slots(1);
  for (RequestId request = 0; const int priority : {0, 5, std::numeric_limits<int>::min(), 5, 0}) {
    dispatcher.enqueue(request++, priority, at(0s));
  }
  std::vector<RequestId> order;
  while (const auto next = dispatcher.assign_next(at(1s))) {
    EXPECT_FALSE(dispatcher.assign_next(at(1s)));
    order.push_back(dispatcher.on_answer(next->slot).request);
  }
  EXPECT_THAT(order, ElementsAre(1, 3, 0, 4, 2));
}

TEST(Dispatcher, RequestOutlivesItsSlotAndKeepsItsPlace) {
  Dispatcher dispatcher = with_slots(2);
  dispatcher.enqueue(0, 0, at(1s));
  const SlotId lost = dispatcher.assign_next(at(2s))->slot;
  dispatcher.enqueue(1, 0, at(3s));

  EXPECT_FALSE(dispatcher.on_slot_down(lost, true));

  const Assignment retry = dispatcher.assign_next(at(4s)).value();
  EXPECT_EQ(retry.request, 0);
  EXPECT_NE(retry.slot, lost);
  EXPECT_EQ(retry.arrived, at(1s));
  EXPECT_EQ(retry.started, at(4s));
}

TEST(Dispatcher, PoisonousRequestCostsOnlyThreeSlots) {
  Dispatcher dispatcher = with_slots(10);
  dispatcher.enqueue(7, 0, at(0s));
  int lost = 1;
  while (!dispatcher.on_slot_down(dispatcher.assign_next(at(0s)).value().slot, true)) ++lost;
  EXPECT_EQ(lost, 3);
  EXPECT_FALSE(dispatcher.assign_next(at(0s)));
}

TEST(Dispatcher, SlotsThatNeverGotTheRequestCostItNoAttempt) {
  Dispatcher dispatcher = with_slots(10);
  dispatcher.enqueue(7, 0, at(0s));
  while (const auto next = dispatcher.assign_next(at(0s)))
    EXPECT_FALSE(dispatcher.on_slot_down(next->slot, false));
  EXPECT_THAT(dispatcher.take_waiting(), ElementsAre(7));
}

TEST(Dispatcher, CancelledRequestIsNeitherStartedNorRetried) {
  Dispatcher dispatcher = with_slots(2);
  dispatcher.enqueue(0, 0, at(0s));
  const SlotId slot = dispatcher.assign_next(at(0s))->slot;
  dispatcher.enqueue(1, 0, at(0s));

  EXPECT_FALSE(dispatcher.cancel(0));
  EXPECT_TRUE(dispatcher.cancel(1));

  EXPECT_EQ(dispatcher.on_slot_down(slot, false).value().request, 0);
  EXPECT_FALSE(dispatcher.assign_next(at(0s)));
}

TEST(Dispatcher, WhateverHappensEachRequestEndsOnceAndNoSlotIdlesOrDoublesUp) {
  EXPECT_TRUE(rc::check([] {
    constexpr std::size_t slots = 3;
    Dispatcher dispatcher = with_slots(slots);
    std::set<SlotId> down;
    std::map<SlotId, RequestId> running;
    std::set<std::pair<int, RequestId>> waiting;
    std::vector<int> ranks;
    std::vector<int> endings;
    const auto below = [](std::size_t bound) {
      return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound));
    };
    for (int step = 0; step < 200; ++step) {
      const SlotId slot = below(slots);
      const std::size_t event = below(6);
      if (event <= 1) {
        ranks.push_back(static_cast<int>(below(3)));
        waiting.emplace(ranks.back(), endings.size());
        dispatcher.enqueue(endings.size(), -ranks.back(), at(0s));
        endings.push_back(0);
      } else if (event == 2 && running.contains(slot)) {
        RC_ASSERT(dispatcher.on_answer(slot).request == running[slot]);
        ++endings[running.extract(slot).mapped()];
      } else if (event == 3) {
        down.insert(slot);
        const auto ran = running.extract(slot);
        if (const auto failed = dispatcher.on_slot_down(slot, below(2) == 0)) {
          ++endings[failed->request];
        } else if (ran) {
          waiting.emplace(ranks[ran.mapped()], ran.mapped());
        }
      } else if (event == 4) {
        down.erase(slot);
        dispatcher.on_slot_up(slot);
      } else if (event == 5 && !endings.empty()) {
        const RequestId request = below(endings.size());
        const bool waited = waiting.erase({ranks[request], request}) > 0;
        RC_ASSERT(dispatcher.cancel(request) == waited);
        endings[request] += waited ? 1 : 0;
      }
      while (const auto next = dispatcher.assign_next(at(0s))) {
        RC_ASSERT(!down.contains(next->slot) && running.emplace(next->slot, next->request).second);
        RC_ASSERT(!waiting.empty());
        RC_ASSERT(next->request == waiting.begin()->second);
        waiting.erase(waiting.begin());
      }
      RC_ASSERT(waiting.empty() || running.size() + down.size() == slots);
    }
    for (const auto& [slot, request] : running) ++endings[dispatcher.on_answer(slot).request];
    for (const RequestId request : dispatcher.take_waiting()) ++endings[request];
    RC_ASSERT(endings == std::vector<int>(endings.size(), 1));
  }));
}

}  // namespace
}  // namespace shoal::dispatch
