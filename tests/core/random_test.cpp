#include "core/random.hpp"

#include <gtest/gtest.h>

#include <set>

namespace shoal {
namespace {

TEST(Philox, GivesThePublishedVectors) {
  using Block = std::array<std::uint64_t, 4>;
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  EXPECT_EQ(philox({}, {}),
            (Block{0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b}));
  EXPECT_EQ(philox({ones, ones, ones, ones}, {ones, ones}),
            (Block{0x87b092c3013fe90b, 0x438c3c67be8d0224, 0x9cc7d7c69cd777b6, 0xa09caebf594f0ba0}));
}

TEST(RandomStream, DependsOnEveryPartOfItsKey) {
  std::set<std::uint64_t> firsts{RandomStream("other", {}).bits()};
  for (const StreamKey key :
       {StreamKey{}, {.seed = 1}, {.round = 1}, {.chain = 1}, {.level = 1}, {.step = 1}}) {
    firsts.insert(RandomStream("one", key).bits());
  }
  EXPECT_EQ(firsts.size(), 7);
}

TEST(RandomStream, NormalNumbersHaveTheRightMoments) {
  RandomStream random("moments", {});
  constexpr int count = 1'000'000;
  std::array<double, 5> moments{};
  for (int i = 0; i < count; ++i) {
    const double z = random.normal();
    for (double power = 1; double& moment : moments) moment += std::exchange(power, power * z) / count;
  }
  EXPECT_NEAR(moments[1], 0, 0.004);
  EXPECT_NEAR(moments[2], 1, 0.006);
  EXPECT_NEAR(moments[4], 3, 0.04);
}

}  // namespace
}  // namespace shoal
