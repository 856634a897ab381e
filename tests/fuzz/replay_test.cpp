#include <gtest/gtest.h>

#include "targets.hpp"

namespace shoal::fuzz {

TEST(Fuzzing, EveryTargetHoldsOnItsSeedsAndOnAllThatWasEverFound) {
  const auto inputs = kept_inputs();
  EXPECT_EQ(inputs.size(), targets().size());
  for (const auto& [name, target] : targets()) {
    ASSERT_TRUE(inputs.contains(name)) << name << " has no seed";
    for (const std::string& input : inputs.at(name))
      EXPECT_NO_THROW(target(input)) << name << ": " << ::testing::PrintToString(input);
  }
}

}  // namespace shoal::fuzz
