#include "campaign/lab.hpp"

namespace shoal::campaign {
namespace {

/// A study's side of an evaluator of "sim".
class Client {
 public:
  explicit Client(Lab& lab)
      : lab_(lab), id_(lab(open_evaluator, R"({"simulator": "sim"})").at("evaluator").string()) {}

  Json::Array send(const std::string& keys) {
    return lab_(order_evaluations, fmt::format(R"({{"evaluator": "{}", {}}})", id_, keys))
        .at("items")
        .array();
  }
  Json::Array ask(int tag, const std::string& key) {
    return send(fmt::format(R"("add": [{{"tag": {}, "key": "{}", "parameters": {{"x": 1}}}}])", tag, key));
  }
  Json::Array answers() {
    return lab_(await_evaluations, Json(Json::Object{{"evaluator", id_}}).dump()).at("items").array();
  }

 private:
  Lab& lab_;
  std::string id_;
};

TEST(Evaluators, ASharedRunIsCancelledOnlyWhenItsLastClientLetsGo) {
  Lab lab;
  lab.edit(Definition::simulator, "sim", R"({"deterministic": true})");
  Client first(lab), second(lab);
  first.ask(1, "a");
  second.ask(1, "b");
  first.send(R"("drop": [1])");
  EXPECT_EQ(lab.count("created"), 1);
  second.send(R"("close": "stop")");
  EXPECT_EQ(lab.count("cancelled"), 1);
}

TEST(Evaluators, ASweepsRunIsNeverCancelled) {
  Lab lab;
  lab.edit(Definition::simulator, "sim", R"({"deterministic": true})");
  lab(sweep, R"({"fixed": {"x": 1}})");
  Client client(lab);
  client.ask(1, "a");
  client.send(R"("close": "stop")");
  EXPECT_EQ(lab.count("total"), 1);
  EXPECT_EQ(lab.count("created"), 1);
}

TEST(Evaluators, AKeyFindsItsRunAfterARestartAndAnotherKeyDoesNot) {
  Lab lab;
  Client(lab).ask(1, "a");
  lab.finish(lab.claim().at(0), R"({"fit": {"y": 2}})");
  lab.reopen();
  Client client(lab);
  EXPECT_EQ(client.ask(1, "a").at(0).at("results"), R"({"fit.y": 2})"_json);
  EXPECT_THAT(client.ask(2, "b"), IsEmpty());
  EXPECT_EQ(lab.count("total"), 2);
}

TEST(Evaluators, ARunOfACommandThatWasEditedMeanwhileIsNoAnswer) {
  Lab lab;
  Client client(lab);
  client.ask(1, "a");
  lab.edit(Definition::simulator, "sim", R"({"command": "./other"})");
  lab.finish(lab.claim().at(0));
  EXPECT_EQ(client.answers().at(0).at("status"), Json("changed"));
  EXPECT_THAT([&] { client.ask(2, "b"); }, refuses_with("has changed"));
}

}  // namespace
}  // namespace shoal::campaign
