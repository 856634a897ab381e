#include "http/loop.hpp"

#include <sys/eventfd.h>

#include <thread>

#include "core/descriptor.hpp"
#include "support/fixtures.hpp"

namespace shoal::http {
namespace {

using namespace std::chrono_literals;

TEST(Loop, TimersRingInOrderUnlessWithdrawnEvenWhenDue) {
  Loop loop;
  std::string rung;
  Timer first(loop);
  Timer withdrawn(loop);
  Timer last(loop);
  Timer never(loop);
  never.after(std::chrono::steady_clock::duration::max(), [&] { rung += 'n'; });
  last.after(0ms, [&] { rung += 'x'; });
  first.after(0ms, [&] {
    rung += 'a';
    withdrawn.cancel();
  });
  withdrawn.after(0ms, [&] { rung += 'w'; });
  last.after(5ms, [&] {
    rung += 'b';
    loop.stop();
  });
  loop.run();
  EXPECT_EQ(rung, "ab");
}

TEST(Loop, GoesOnWhereAStopOrAnExceptionLeftOff) {
  Loop loop;
  int steps = 0;
  Timer failing(loop);
  Timer stopping(loop);
  Timer last(loop);
  const auto step = [&] {
    ++steps;
    loop.stop();
  };
  failing.after(0ms, [] { throw std::runtime_error("from a timer"); });
  stopping.after(0ms, step);
  last.after(0ms, step);
  EXPECT_THROW(loop.run(), std::runtime_error);
  loop.post(step);
  for (int run = 1; run <= 3; ++run) {
    loop.run();
    EXPECT_EQ(steps, run);
  }
}

TEST(Loop, RunsEveryTaskFromOtherThreadsInTheirOrder) {
  constexpr int each = 20'000;
  Loop loop;
  std::vector<int> next(3);
  int left = each * 3;
  std::vector<std::jthread> threads;
  threads.reserve(next.size());
  for (int& expected : next) {
    threads.emplace_back([&] {
      for (int i = 0; i < each; ++i) {
        loop.post([&, i] {
          EXPECT_EQ(expected++, i);
          if (--left == 0) loop.stop();
        });
      }
    });
  }
  loop.run();
  EXPECT_EQ(next, std::vector(3, each));
}

TEST(Loop, AWatchThatIsDestroyedMissesAnEventThatWasAlreadyFetched) {
  Loop loop;
  const Descriptor one(eventfd(1, EFD_CLOEXEC));
  const Descriptor two(eventfd(1, EFD_CLOEXEC));
  std::optional<ReadWatch> first;
  std::optional<ReadWatch> second;
  int calls = 0;
  const auto destroy_both = [&] {
    ++calls;
    loop.post([&loop] { loop.stop(); });
    first.reset();
    second.reset();
    return true;
  };
  first.emplace(loop, one.get(), destroy_both);
  second.emplace(loop, two.get(), destroy_both);
  loop.run();
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace shoal::http
