#include <rapidcheck.h>

#include <cmath>

#include "campaign/grid.hpp"
#include "campaign/lab.hpp"

namespace shoal::campaign {
namespace {

using Type = Parameter::Type;
const Parameter whole{.key = "n", .type = Type::integer};
const Parameter real{.key = "x", .type = Type::real};
const Parameter text{.key = "s", .type = Type::string};
const Parameter object{.key = "o", .type = Type::object};

TEST(Parameters, AreCastAsInOacisButForItsTraps) {
  EXPECT_EQ(whole.cast("010"), Json(10));
  EXPECT_EQ(whole.cast(3.0), Json(3));
  for (const char* unfit : {"3.0", "1e3", " 3", "", "99999999999999999999"}) {
    EXPECT_THAT([&] { whole.cast(unfit); }, refuses_with("n: "));
  }
  EXPECT_THAT([] { whole.cast(2.5); }, refuses_with("whole number"));
  EXPECT_EQ(real.cast("5."), Json(5.0));
  EXPECT_EQ(real.cast(".5"), Json(0.5));
  EXPECT_EQ(real.cast("5.e3"), Json(5000.0));
  EXPECT_EQ(real.cast(1), Json(1.0));
  for (const char* unfit : {"inf", "nan", "1e999", "0x10"}) {
    EXPECT_THAT([&] { real.cast(unfit); }, refuses_with("finite"));
  }
  EXPECT_EQ(text.cast(7), Json("7"));
  EXPECT_THAT([] { text.cast(""); }, refuses_with("empty"));
  EXPECT_THAT([] { text.cast(std::string("a\0b", 3)); }, refuses_with("NUL"));
  EXPECT_EQ(object.cast(R"({"a": [1]})"), R"({"a": [1]})"_json);
  EXPECT_THAT([] { object.cast("{a"); }, refuses_with("invalid JSON"));
  const Parameter choice{.key = "c", .type = Type::selection, .options = {"a", "b"}};
  EXPECT_THAT([&] { choice.cast("c"); }, refuses_with("one of: a, b"));
}

TEST(Parameters, ReachTheCommandLineAsRubyPrintsThem) {
  const std::vector<std::pair<Json, std::string>> cases{{3.0, "3.0"},
                                                        {0.0001, "0.0001"},
                                                        {1e-5, "1.0e-05"},
                                                        {1e15, "1.0e+15"},
                                                        {-2.5e-7, "-2.5e-07"},
                                                        {0.0, "0.0"},
                                                        {1e14, "100000000000000.0"},
                                                        {1e15 + 0.5, "1000000000000000.5"},
                                                        {7, "7"},
                                                        {"a b", "a b"},
                                                        {"[1,2]"_json, "[1, 2]"},
                                                        {R"({"a": [1, 2]})"_json, R"({"a":[1,2]})"}};
  for (const auto& [value, argument] : cases) EXPECT_EQ(argument_for(value), argument);
  EXPECT_TRUE(rc::check([](std::uint64_t bits) {
    const auto number = std::bit_cast<double>(bits * 0x9E3779B97F4A7C15);
    RC_PRE(std::isfinite(number));
    RC_ASSERT(std::strtod(argument_for(number).c_str(), nullptr) == number);
  }));
}

TEST(Seeds, AreThoseOfOacis) {
  EXPECT_EQ(seed_from("5805c089b93f969922b863a9"), 742072430);
}

TEST(Ids, RiseEvenIfTheClockWentBack) {
  EXPECT_EQ(Id::after(Id::parse("f000000000000000000009ff")).text(), "f00000000000000000000a00");
  EXPECT_GT(Id::after({}), Id::parse("5805c089b93f969922b863a9"));
}

TEST(Ranges, AreCountedInDecimal) {
  EXPECT_EQ(Json(expand(real, "0:1:0.1")), "[0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]"_json);
  EXPECT_EQ(Json(expand(real, "1e-30:3.5e-30:1e-30, 7")), "[1e-30, 2e-30, 3e-30, 7.0]"_json);
  EXPECT_EQ(Json(expand(real, "0:2e300:1e300")), "[0.0, 1e300, 2e300]"_json);
  EXPECT_EQ(Json(expand(whole, "2:-2:-2,5:6")), "[2, 0, -2, 5, 6]"_json);
  EXPECT_TRUE(rc::check([](std::int16_t start) {
    const int step = *rc::gen::inRange(1, 500), steps = *rc::gen::inRange(0, 30);
    const auto thousandths = [](int count) { return fmt::format("{:.3f}", count / 1000.0); };
    const Json::Array values = expand(
        real,
        fmt::format("{}:{}:{}", thousandths(start), thousandths(start + steps * step), thousandths(step)));
    RC_ASSERT(std::ssize(values) == steps + 1);
    for (int i = 0; i <= steps; ++i) RC_ASSERT(values[i].number() == (start + i * step) / 1000.0);
  }));
}

TEST(Ranges, ThatAreUnfitAreRefusedAtOnce) {
  EXPECT_THAT([] { expand(real, "0:1:0"); }, refuses_with("step"));
  EXPECT_THAT([] { expand(real, "1:0:0.1"); }, refuses_with("step"));
  EXPECT_THAT([] { expand(real, "0:1:1e-12"); }, refuses_with("at most"));
  EXPECT_THAT([] { expand(real, "1:1e300:1e-300"); }, refuses_with("digits"));
  EXPECT_THAT([] { expand(real, "1,,2"); }, refuses_with("x: "));
  EXPECT_THAT([] { expand(whole, "0:1:0.5"); }, refuses_with("whole number"));
}

TEST(Lists, OfTextAndObjectsKeepTheirCommas) {
  EXPECT_EQ(Json(expand(text, R"(a\,b, c:d\e)")), R"(["a,b", " c:d\\e"])"_json);
  EXPECT_EQ(Json(expand(object, R"({"a":1,"b":2},[3,4],"t")")), R"([{"a":1,"b":2},[3,4],"t"])"_json);
}

TEST(PointTables, AreReadAsPeopleSaveThem) {
  const shoal::testing::TemporaryFolder folder;
  const Json simulator =
      R"({"parameter_definitions": [{"key": "T", "type": "Float"}, {"key": "t", "type": "Integer"},
                                                       {"key": "label", "type": "String"}]})"_json;
  const auto read = [&](const char* content) {
    return read_points(folder.write("points.csv", content), simulator);
  };
  const Json points = R"([{"T": 0.5, "t": "3", "label": " a; b"}])"_json;
  EXPECT_EQ(read("T,t,label\n0.5,3,\" a; b\"\n"), points);
  EXPECT_EQ(read("\xEF\xBB\xBFMy points\r\n\r\nT;t;LABEL\r\n0,5;3;\" a; b\"\r\n;;\r\n"), points);
  EXPECT_EQ(read("set_id,p.T,p.t,p.label,r.e\nabc,0.5,3,\" a; b\",1\n"), points);
  EXPECT_EQ(read("set_id,p.label\nabc,\"'-O2\"\n"), R"([{"label": "-O2"}])"_json);
  EXPECT_EQ(read(",p.T,p.t,p.label\n0,0.5,3,\" a; b\"\n"), points);
  EXPECT_THAT([&] { read("T,lable\n1,a\n"); }, refuses_with("the nearest known parameter is \"label\""));
  EXPECT_THAT([&] { read("T,t\n1,2\n1,2.5\n"); }, refuses_with("points.csv:3: t: "));
}

}  // namespace
}  // namespace shoal::campaign
