#include "umbridge/batch.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include "support/fixtures.hpp"
#include "umbridge/codec.hpp"
#include "umbridge/dialects.hpp"
#include "umbridge/outline.hpp"

namespace shoal::umbridge {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refuses_with;

/// Its strings are full of the signs that a scanner might take for structure.
Json awkward_request() {
  const auto text = [] {
    return *rc::gen::container<std::string>(rc::gen::elementOf(std::string("[]{}\",:\\n ")));
  };
  const Json config =
      Json::Object{{text(), Json::Array{text(), Json(), true}}, {"name", "inner"}, {"input", 1}};
  Vectors inputs = *rc::gen::arbitrary<Vectors>();
  return Json::Object{{"config", config}, {"x" + text(), -1.5}, {"input", inputs}, {"name", text()}};
}

std::string standardised(std::string body) {
  standardise(body);
  return body;
}

TEST(Outline, FindsWhatAParserFindsAndLeavesAStandardRequestAlone) {
  EXPECT_TRUE(rc::check([](bool indented) {
    const Json request = awkward_request();
    const std::string text = indented ? request.dump_indented() : request.dump();
    const Outline outline = outline_of(text);
    RC_ASSERT(Json::parse(outline.name) == request.at("name"));
    RC_ASSERT(Json::parse(outline.config) == request.at("config"));
    RC_ASSERT(Json::parse(outline.input) == request.at("input"));
    RC_ASSERT(outline.sens.empty());
    RC_ASSERT(standardised(text) == text);
    const std::size_t cut = *rc::gen::inRange<std::size_t>(0, text.rfind('}'));
    RC_ASSERT_THROWS_AS(outline_of(text.substr(0, cut)), InputError);
  }));
}

TEST(Outline, HasTheParsersLimitOnNesting) {
  const auto nested = [](int depth) {
    return "{\"config\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  EXPECT_NO_THROW(outline_of(nested(Json::max_depth)));
  EXPECT_NO_THROW(Json::parse(nested(Json::max_depth)));
  EXPECT_THAT([&] { outline_of(nested(Json::max_depth + 1)); }, refuses_with("nested more than 64"));
}

TEST(Dialects, OnlyTheOddMembersAreRewritten) {
  EXPECT_EQ(
      standardised(
          R"({"vec": 2, "seed": 18446744073709551615, "input": [1.5, [null]], "config": [ ], "sens": [1.50]})"),
      R"({"vec": [2.0], "seed": 18446744073709551615, "input": [[1.5],[NaN]], "config": {}, "sens": [1.50]})");
  EXPECT_EQ(standardised(R"({"input": [["one"]], "config": [1]})"), R"({"input": [["one"]], "config": [1]})");
}

TEST(Batch, SplitsIntoWhatWasJoined) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::string> entries(*rc::gen::inRange(0, 5));
    for (std::string& entry : entries) entry = awkward_request().dump();
    const std::string batch = join_batch(entries);
    RC_ASSERT(std::ranges::equal(split_batch(batch), entries));
    RC_ASSERT(split_batch(Json::parse(batch).dump_indented()).size() == entries.size());
  }));
}

TEST(Batch, RefusesABrokenFrameOrTooManyPoints) {
  for (const char* text :
       {"", "{}", "[", "[{}", "[{},]", "[,{}]", "[{}{}]", "[1]", "[{}]x", R"([{"a":"}])"}) {
    EXPECT_THROW(split_batch(text), InputError) << text;
  }
  std::vector<std::string_view> entries(max_batch_points, "{}");
  EXPECT_EQ(split_batch(join_batch(entries)).size(), max_batch_points);
  entries.emplace_back("{}");
  EXPECT_THAT([&] { split_batch(join_batch(entries)); }, refuses_with("at most 100000 points"));
}

TEST(Batch, NoReplyCanSpoilItsNeighbours) {
  EXPECT_EQ(entry_from({.body = " {\"output\": [[1.50]] }\n"}), R"({"output": [[1.50]] })");
  EXPECT_EQ(entry_from({.body = R"({"output": [[nan, -inf]]})"}), R"({"output":[[NaN,-Infinity]]})");
  EXPECT_THAT(entry_from({.status = 500, .body = "\"oops"}), HasSubstr("ModelFailed"));
  for (const char* body : {"", "<html>", R"({"output": [[1)", R"({"output": [[1]]},{"output": [[2]]})"}) {
    EXPECT_THAT(Json::parse(entry_from({.body = body})).at("error").at("type").string(), "InvalidOutput");
  }
}

TEST(Batch, AFailureOfTheWholeIsThatOfEachPoint) {
  EXPECT_THAT(entries_from({.status = 502}, 2),
              ElementsAre(HasSubstr("WorkerLost"), HasSubstr("WorkerLost")));
  EXPECT_THAT(entries_from({.body = "[{},{}]"}, 1), ElementsAre(HasSubstr("InvalidOutput")));
  EXPECT_THAT(entries_from({.body = "[]"}, 1), ElementsAre(HasSubstr("InvalidOutput")));
  EXPECT_THAT(entries_from({.body = "[{}]"}, 2), ElementsAre("{}"));
}

TEST(Codec, ARefusalOfAccessOrRoomDoesNotCountAgainstThePoint) {
  for (const int status : {403, 503}) {
    const Result result = decode_result(Operation::evaluate, http::error_response(status, "Any", "why"));
    EXPECT_EQ(std::get<WorkerLost>(result).message, "why");
  }
}

}  // namespace
}  // namespace shoal::umbridge
