#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <bit>
#include <cmath>

#include "scripting/columns.hpp"
#include "scripting/selector.hpp"

namespace shoal::scripting {
namespace {

const Json::Array& odd_values() {
  static const Json values = Json::parse(R"([null, NaN, -Infinity, -1, 0.5, 1, 9007199254740992.0,
      9007199254740993, "", "a\n}", {"k": 1}, {"k": 2}, [], [1, "a"], false, true])");
  return values.array();
}

bool takes(std::string_view condition, std::string_view record) {
  const Json::Array conditions{Json::parse(condition)};
  return Selector(conditions).takes([&](std::string_view field) { return Json::parse(record).at(field); });
}

Json::Array values_in(const Message& table) {
  const std::string& type = table.head.array().at(0).at("type").string();
  if (type == "json") return Json::parse(table.bytes).array();
  Json::Array values;
  for (const double number : numbers_in(table.bytes))
    values.push_back(type == "int64" ? Json(std::bit_cast<std::int64_t>(number)) : Json(number));
  return values;
}

TEST(Selector, ValuesOfAllTypesHaveOneOrder) {
  const Json::Array& values = odd_values();
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j < values.size(); ++j)
      EXPECT_EQ(compare(values[i], values[j]), i <=> j) << i << j;
  }
}

TEST(Selector, BoundsTakeOnlyNumbersOfTheirOwnKind) {
  EXPECT_TRUE(takes(R"({"r.y": {"$lt": 2, "$gte": 1.0}})", R"({"r": {"y": 1}})"));
  for (const char* record :
       {R"({"r": {"y": NaN}})", R"({"r": {"y": "1"}})", R"({"r": {}})", R"({"r": null})"})
    EXPECT_FALSE(takes(R"({"r.y": {"$lt": 2}})", record)) << record;
}

TEST(Selector, ReachesIntoLists) {
  const char* record = R"({"v": {"shape": [3, 4]}})";
  for (const char* condition : {R"({"v.shape": [3, 4]})", R"({"v.shape": 4})", R"({"v.shape.1": 4})",
                                R"({"v.shape.2": {"$exists": false}})"})
    EXPECT_TRUE(takes(condition, record)) << condition;
  EXPECT_FALSE(takes(R"({"v.shape": {"$nin": [4]}})", record));
}

TEST(Columns, NoValueChangesHoweverTheTableIsCut) {
  EXPECT_TRUE(rc::check([] {
    const auto places = *rc::gen::nonEmpty(
        rc::gen::container<std::vector<std::size_t>>(rc::gen::inRange<std::size_t>(0, odd_values().size())));
    std::string text = "[";
    for (const std::size_t place : places) {
      text.append(text.size() > 1 ? ",\n" : "\n");
      text += Json(Json::Object{{"y", odd_values()[place]}}).dump(Json::NonFinite::as_words);
    }
    text += "\n]\n";
    Columns columns;
    const auto piece = *rc::gen::inRange<std::size_t>(1, 40);
    for (std::size_t at = 0; at < text.size(); at += piece) columns.add(text.substr(at, piece));

    const Message table = std::move(columns).finish();
    const bool has_no_null = table.head.array().at(0).at("type") == Json("float64");
    const Json::Array values = values_in(table);
    RC_ASSERT(values.size() == places.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      const Json& given = odd_values()[places[row]];
      const bool is_same =
          compare(values[row], given.is_null() && has_no_null ? Json(std::nan("")) : given) == 0;
      RC_ASSERT(is_same);
    }
  }));
}

}  // namespace
}  // namespace shoal::scripting
