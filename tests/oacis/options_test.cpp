#include "oacis/options.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "core/error.hpp"

namespace shoal::oacis {
namespace {

using enum Option::Kind;
using Words = std::vector<std::string>;
using Values = decltype(Arguments::values);

Arguments parsed(const Words& words) {
  const std::vector<Option> options{
      {"yes", 'y', flag}, {"number_of_runs", 'n', optional}, {"query", 'q', pairs}};
  return parse_arguments(words, options);
}

TEST(Options, ThorsSpellingsAllMeanTheSame) {
  for (const Words& words : std::vector<Words>{{"-y", "-n", "5"},
                                               {"-yn", "5"},
                                               {"-n5", "--yes"},
                                               {"-n=5", "--yes=true"},
                                               {"--yes", "true", "--number_of_runs", "5"},
                                               {"--no-yes", "-y", "-n", "4", "--number-of-runs=5"}}) {
    EXPECT_EQ(parsed(words).values, (Values{{"yes", ""}, {"number_of_runs", "5"}}));
    EXPECT_TRUE(parsed(words).words.empty());
  }
}

TEST(Options, AFlagThatIsDeniedIsOff) {
  for (const Words& words :
       std::vector<Words>{{"-y", "--no-yes"}, {"-y", "--skip-yes"}, {"--yes=false"}, {"-y", "F"}})
    EXPECT_FALSE(parsed(words).has("yes"));
}

TEST(Options, AQueryTakesWordsUpToTheNextOption) {
  const Arguments given = parsed({"--query=a:1", "b:", "c:x:y z", "-y", "id"});
  EXPECT_EQ(given.pairs, (std::map<std::string, std::string>{{"a", "1"}, {"b", ""}, {"c", "x:y z"}}));
  EXPECT_EQ(given.words, Words{"id"});
}

TEST(Options, WhatCouldBeMisreadIsRefused) {
  for (const Words& words : std::vector<Words>{{"-n"},
                                               {"-n", "-y"},
                                               {"-x"},
                                               {"--yess"},
                                               {"--yes=no"},
                                               {"-q", "a:1", "b=2"},
                                               {"-q", "a:1", "a:2"}})
    EXPECT_THROW(parsed(words), InputError) << words.back();
}

TEST(Options, AnyValuePassesUnchanged) {
  EXPECT_TRUE(rc::check([](const std::string& text, int number) {
    RC_ASSERT(parsed({"--number_of_runs=" + text})["number_of_runs"] == text);
    RC_ASSERT(parsed({"-n", std::to_string(number)})["number_of_runs"] == std::to_string(number));
  }));
}

}  // namespace
}  // namespace shoal::oacis
