#include "core/json.hpp"

#include <rapidcheck.h>

#include <bit>
#include <cmath>

#include "support/fixtures.hpp"

namespace shoal {
namespace {

using testing::refuses_with;

TEST(Json, EveryDoubleSurvivesARoundTrip) {
  EXPECT_TRUE(rc::check([] {
    const auto bits = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
    const auto value = std::bit_cast<double>(bits);
    RC_PRE(!std::isnan(value));
    const double read = Json::parse(Json(value).dump(Json::NonFinite::as_words)).number();
    RC_ASSERT(std::bit_cast<std::uint64_t>(read) == bits);
  }));
}

TEST(Json, KeepsOrderTypesAndText) {
  const std::string text = R"({"z":[1,2.0,-0.0,1e+300,true,null],"a":{"nan":"inf \"nan\""}})";
  EXPECT_EQ(Json::parse(text).dump(), text);
}

TEST(Json, ReadsEverySpellingOfNonFiniteNumbers) {
  const Json values = Json::parse("[nan, -nan, NaN, inf, -inf, Infinity, -Infinity]");
  EXPECT_EQ(values.dump(Json::NonFinite::as_words), "[NaN,NaN,NaN,Infinity,-Infinity,Infinity,-Infinity]");
  EXPECT_EQ(values.dump(), "[null,null,null,null,null,null,null]");
}

TEST(Json, NamesWhatIsWrong) {
  EXPECT_THAT([] { Json::parse("[1, 2"); }, refuses_with("at byte 5"));
  EXPECT_THAT([] { Json::parse(std::string(100000, '[')); }, refuses_with("nested more than 64"));
  EXPECT_THAT([] { Json::parse("1.5").integer(); }, refuses_with("a whole number but found 1.5"));
  EXPECT_THAT([] { Json::parse("{}").at("name"); }, refuses_with("\"name\" is missing"));
}

}  // namespace
}  // namespace shoal
