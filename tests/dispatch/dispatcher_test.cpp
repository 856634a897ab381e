#include "dispatch/dispatcher.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "dispatch/chance.hpp"

namespace shoal::dispatch {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

Dispatcher with_slots(std::size_t count, std::size_t largest_bundle = 1) {
  Dispatcher dispatcher;
  for (std::size_t i = 0; i < count; ++i) dispatcher.on_slot_up(dispatcher.add_slot(), largest_bundle);
  return dispatcher;
}

std::vector<RequestId> on(const Dispatcher& dispatcher, SlotId slot) {
  return {dispatcher.running_on(slot).begin(), dispatcher.running_on(slot).end()};
}

std::shared_ptr<Pace> quick_pace() {
  auto pace = std::make_shared<Pace>();
  pace->on_done(1, 1us);
  return pace;
}

TEST(Dispatcher, HigherPriorityGoesFirstAndEqualsInTheOrderTheyCame) {
  Dispatcher dispatcher = with_slots(1);
  for (RequestId request = 0; const int priority : {0, 5, std::numeric_limits<int>::min(), 5, 0}) {
    dispatcher.enqueue(request++, {priority});
  }
  std::vector<RequestId> order;
  while (const auto slot = dispatcher.assign_next()) {
    EXPECT_FALSE(dispatcher.assign_next());
    order.push_back(on(dispatcher, *slot).at(0));
    dispatcher.on_answer(*slot, 1, 1s);
  }
  EXPECT_THAT(order, ElementsAre(1, 3, 0, 4, 2));
}

TEST(Dispatcher, RequestOutlivesItsSlotAndKeepsItsPlace) {
  Dispatcher dispatcher = with_slots(2);
  dispatcher.enqueue(0, {});
  const SlotId lost = dispatcher.assign_next().value();
  dispatcher.enqueue(1, {});

  EXPECT_THAT(dispatcher.on_slot_down(lost, true), IsEmpty());

  const SlotId other = dispatcher.assign_next().value();
  EXPECT_NE(other, lost);
  EXPECT_THAT(on(dispatcher, other), ElementsAre(0));
}

TEST(Dispatcher, PoisonousRequestCostsOnlyThreeSlotsAndNoneOfItsCompanions) {
  Dispatcher dispatcher = with_slots(4, 100);
  const auto pace = quick_pace();
  for (RequestId request = 0; request < 40; ++request) dispatcher.enqueue(request, {.pace = pace});
  std::vector<RequestId> failed;
  std::size_t answered = 0;
  while (const auto slot = dispatcher.assign_next()) {
    const std::vector<RequestId> running = on(dispatcher, *slot);
    if (std::ranges::count(running, 7) > 0) {
      std::ranges::copy(dispatcher.on_slot_down(*slot, true), std::back_inserter(failed));
    } else {
      answered += running.size();
      dispatcher.on_answer(*slot, running.size(), 1us);
    }
  }
  EXPECT_THAT(failed, ElementsAre(7));
  EXPECT_EQ(answered, 39);
  EXPECT_EQ(dispatcher.slots_up(), 1);
}

TEST(Dispatcher, SlotsThatNeverGotTheRequestCostItNoAttempt) {
  Dispatcher dispatcher = with_slots(10);
  dispatcher.enqueue(7, {});
  while (const auto slot = dispatcher.assign_next())
    EXPECT_THAT(dispatcher.on_slot_down(*slot, false), IsEmpty());
  EXPECT_THAT(dispatcher.take_waiting(), ElementsAre(7));
}

TEST(Dispatcher, CancelledRequestIsNeitherStartedNorRetried) {
  Dispatcher dispatcher = with_slots(2);
  dispatcher.enqueue(0, {});
  const SlotId slot = dispatcher.assign_next().value();
  dispatcher.enqueue(1, {});

  EXPECT_FALSE(dispatcher.cancel(0));
  EXPECT_TRUE(dispatcher.cancel(1));

  EXPECT_THAT(dispatcher.on_slot_down(slot, false), ElementsAre(0));
  EXPECT_FALSE(dispatcher.assign_next());
}

TEST(Dispatcher, BundleLeavesOtherSlotsTheirShareAndOvertakesNobody) {
  Dispatcher dispatcher = with_slots(3, 100);
  const auto pace = quick_pace();
  for (RequestId request = 0; request < 9; ++request)
    dispatcher.enqueue(request, {.pace = request == 4 ? nullptr : pace});
  EXPECT_THAT(on(dispatcher, dispatcher.assign_next().value()), ElementsAre(0, 1, 2));
  EXPECT_THAT(on(dispatcher, dispatcher.assign_next().value()), ElementsAre(3));
  EXPECT_THAT(on(dispatcher, dispatcher.assign_next().value()), ElementsAre(4));
}

TEST(Dispatcher, RequestsThatTurnOutSlowComeBackAndThenGoSingly) {
  Dispatcher dispatcher = with_slots(1, 100);
  const auto pace = quick_pace();
  for (RequestId request = 0; request < 5; ++request) dispatcher.enqueue(request, {.pace = pace});
  EXPECT_EQ(on(dispatcher, dispatcher.assign_next().value()).size(), 5);
  dispatcher.on_answer(0, 1, 1h);
  EXPECT_THAT(on(dispatcher, dispatcher.assign_next().value()), ElementsAre(1));
}

TEST(Pace, ABundleIsNeverExpectedToTakeLongerThanTheAim) {
  EXPECT_TRUE(rc::check([] {
    Pace pace;
    for (int step = 0; step < 20; ++step) {
      const std::size_t before = pace.bundle();
      const Clock::duration each = 100ns * (1 << below(20));
      pace.on_done(before, before * each);
      RC_ASSERT(pace.bundle() == 1 || pace.bundle() * each <= Pace::aim);
      RC_ASSERT(pace.bundle() <= before * Pace::most_growth);
    }
  }));
}

/// What a dispatcher should know, kept in the plainest way.
struct Ledger {
  static constexpr std::size_t slots = 3;

  void enqueue() {
    const RequestId request = terms.size();
    terms.push_back({static_cast<int>(below(3)), below(400'000), below(4) > 0 ? pace : nullptr});
    endings.push_back(0);
    waiting.emplace(-terms.back().priority, request);
    dispatcher.enqueue(request, terms.back());
  }

  /// The slot's requests after the first `answered` either wait again or are among `ended`.
  void vacate(SlotId slot, std::size_t answered, const std::vector<RequestId>& ended) {
    for (std::size_t i = 0; const RequestId request : std::exchange(running[slot], {})) {
      if (i++ < answered || std::ranges::count(ended, request) > 0) {
        ++endings[request];
      } else {
        waiting.emplace(-terms[request].priority, request);
      }
    }
  }

  void act(std::size_t event, SlotId slot) {
    if (event == 0 && !running[slot].empty()) {
      const std::size_t answered = 1 + below(running[slot].size());
      vacate(slot, answered, dispatcher.on_answer(slot, answered, 1us));
    } else if (event == 1) {
      up.erase(slot);
      vacate(slot, 0, dispatcher.on_slot_down(slot, below(2) == 0));
    } else if (event == 2) {
      up.erase(slot);
      dispatcher.drain(slot);
    } else if (event == 3 || event == 4) {
      up.insert(slot);
      dispatcher.on_slot_up(slot, 1 + 2 * slot);
    } else if (event == 5 && !terms.empty()) {
      const RequestId request = below(terms.size());
      const bool waited = waiting.erase({-terms[request].priority, request}) > 0;
      RC_ASSERT(dispatcher.cancel(request) == waited);
      endings[request] += waited ? 1 : 0;
    } else if (event > 5) {
      enqueue();
    }
  }

  void assign() {
    while (const auto slot = dispatcher.assign_next()) {
      RC_ASSERT(up.contains(*slot) && running[*slot].empty());
      running[*slot] = on(dispatcher, *slot);
      std::size_t bytes = 0;
      for (const RequestId request : running[*slot]) {
        RC_ASSERT(request == waiting.extract(waiting.begin()).value().second);
        RC_ASSERT(running[*slot].size() == 1 || terms[request].pace != nullptr);
        bytes += terms[request].bytes;
      }
      RC_ASSERT(running[*slot].size() <= 1 + 2 * *slot);
      RC_ASSERT(bytes <= Dispatcher::max_bundle_bytes);
    }
    for (const SlotId slot : up) RC_ASSERT(waiting.empty() || !running[slot].empty());
    std::size_t bytes = 0;
    for (const auto& [rank, request] : waiting) bytes += terms[request].bytes;
    RC_ASSERT(dispatcher.waiting_bytes() == bytes);
    RC_ASSERT(dispatcher.slots_up() == up.size());
  }

  Dispatcher dispatcher;
  std::shared_ptr<Pace> pace = quick_pace();
  std::set<SlotId> up;
  std::map<SlotId, std::vector<RequestId>> running;
  std::set<std::pair<int, RequestId>> waiting;
  std::vector<Terms> terms;
  std::vector<int> endings;
};

TEST(Dispatcher, WhateverHappensEachRequestEndsOnceAndNoSlotIdlesOrDoublesUp) {
  EXPECT_TRUE(rc::check([] {
    Ledger ledger;
    for (std::size_t slot = 0; slot < Ledger::slots; ++slot) ledger.dispatcher.add_slot();
    for (int step = 0; step < 200; ++step) {
      ledger.act(below(9), below(Ledger::slots));
      ledger.assign();
    }
    for (const auto& [slot, requests] : ledger.running) {
      for (const RequestId request : requests) ++ledger.endings[request];
    }
    for (const RequestId request : ledger.dispatcher.take_waiting()) ++ledger.endings[request];
    RC_ASSERT(ledger.endings == std::vector<int>(ledger.endings.size(), 1));
  }));
}

}  // namespace
}  // namespace shoal::dispatch
