#include <cstdlib>

#include "http/gate.hpp"
#include "support/fixtures.hpp"

namespace shoal::http {
namespace {

using testing::refuses_with;

const std::string token = "0123456789abcdef";

Request request_for(const std::string& target,
                    std::initializer_list<std::pair<const char*, std::string>> fields = {}) {
  Request request{.method = "GET", .target = target};
  for (const auto& [name, value] : fields) request.headers.add(name, value);
  return request;
}

std::optional<Admission> verdict(const Access& access, Request request,
                                 std::optional<Admission> earned = {}) {
  return Gate(access).admit(request, earned).admission;
}

TEST(Network, HoldsTheAddressesUnderItsPrefix) {
  const auto holds = [](const char* network, const char* address) {
    return Network(network).contains(Address::parse(address).value());
  };
  EXPECT_TRUE(holds("10.1.0.0/17", "10.1.127.255"));
  EXPECT_FALSE(holds("10.1.0.0/17", "10.1.128.0"));
  EXPECT_TRUE(holds("10.1.2.3", "::ffff:10.1.2.3"));
  EXPECT_FALSE(holds("10.1.2.3", "10.1.2.2"));
  EXPECT_TRUE(holds("0.0.0.0/0", "192.0.2.1"));
  EXPECT_FALSE(holds("0.0.0.0/0", "::1"));
  EXPECT_FALSE(holds("::/0", "192.0.2.1"));
  EXPECT_TRUE(holds("2001:db8::/32", "2001:db8:1::5"));
  EXPECT_FALSE(holds("2001:db8::/32", "2001:db9::5"));
  for (const char* text : {"", "10.1/16", "10.1.0.0/", "10.1.0.0/33", "10.1.0.0/-1", "::/129", "node1"}) {
    EXPECT_THAT([&] { Network{text}; }, refuses_with("is no address or network"));
  }
}

TEST(Gate, AdmitsTheWholeTokenAndNothingLikeIt) {
  const Access access{.token = token};
  EXPECT_EQ(verdict(access, request_for("/t/" + token + "/Info")), Admission::token);
  EXPECT_EQ(verdict(access, request_for("/Info", {{"Authorization", "Bearer " + token}})), Admission::token);
  EXPECT_EQ(verdict(access, request_for("/Info")), std::nullopt);
  std::vector<std::string> wrong = {"", token.substr(1), token.substr(0, 15), token + "0"};
  for (std::size_t i = 0; i < token.size(); ++i) wrong.push_back(std::string(token).replace(i, 1, "x"));
  for (const std::string& offered : wrong) {
    EXPECT_EQ(verdict(access, request_for("/t/" + offered + "/Info"), Admission::owner), std::nullopt);
    EXPECT_EQ(verdict(access, request_for("/Info", {{"Authorization", "Bearer " + offered}})), std::nullopt);
  }
  EXPECT_EQ(verdict(access, request_for("/", {{"Authorization", "Basic eDp5"}}), Admission::owner),
            Admission::owner);
  EXPECT_EQ(verdict({}, request_for("/t//Info")), std::nullopt);
}

TEST(Gate, TakesTheTokenOutOfTheTarget) {
  for (const auto& [rest, target] : {std::pair{"/Info", "/Info"}, {"//Info", "//Info"}, {"", "/"}}) {
    Request request = request_for("/t/" + token + rest);
    Gate({.token = token}).admit(request, {});
    EXPECT_EQ(request.target, target);
  }
}

TEST(Gate, KnowsAForeignPageByItsOriginOrItsHost) {
  const auto admits = [](const char* host, const char* origin) {
    Request request = request_for("/", {{"host", host}});
    if (origin) request.headers.add("origin", origin);
    return verdict({}, request, Admission::owner).has_value();
  };
  EXPECT_TRUE(admits("LocalHost:4242", nullptr));
  EXPECT_TRUE(admits("[::1]:4242", nullptr));
  EXPECT_TRUE(admits("127.0.0.1:4242", "http://127.0.0.1:4242"));
  EXPECT_FALSE(admits("127.0.0.1:4242", "http://127.0.0.1:8000"));
  EXPECT_FALSE(admits("127.0.0.1:4242", "null"));
  EXPECT_FALSE(admits("localhost.example:4242", "http://localhost.example:4242"));
  EXPECT_EQ(verdict({.token = token}, request_for("/t/" + token, {{"Host", "alias.example"}})),
            Admission::token);
}

TEST(Gate, NeverListensFurtherWithoutATokenAndAnnouncesOnlyOneThatItMadeUp) {
  EXPECT_EQ(Gate({}).url(1), "http://127.0.0.1:1");
  const Gate open({.listen = "0.0.0.0", .allow = {"10.0.0.0/8"}});
  EXPECT_THAT(open.url(1), ::testing::MatchesRegex("http://[^/]+:1/t/[0-9a-f]{32}"));
  EXPECT_NE(open.url(1), Gate({.listen = "0.0.0.0"}).url(1));
  EXPECT_EQ(open.admit(Address::parse("10.9.8.7").value(), false), Admission::network);
  EXPECT_EQ(open.admit(Address::parse("11.9.8.7").value(), false), std::nullopt);
  EXPECT_EQ(Gate({.listen = "[::1]", .token = token}).url(1), "http://[::1]:1/t/$SHOAL_TOKEN");
}

TEST(Gate, RefusesSettingsThatCannotWork) {
  EXPECT_THAT([] { Gate({.token = "short"}); }, refuses_with("SHOAL_TOKEN must be"));
  EXPECT_THAT([] { Gate({.token = token + "/"}); }, refuses_with("SHOAL_TOKEN must be"));
  EXPECT_THAT([] { Gate({.listen = "0.0.0.0:80"}); }, refuses_with("takes no port"));
  EXPECT_THAT([] { Gate({.allow = {"10.0.0.0/8"}}); }, refuses_with("needs --listen"));
}

TEST(Access, TheEnvironmentFillsGapsAndIsNotHandedOn) {
  setenv("SHOAL_LISTEN", "0.0.0.0", 1);
  setenv("SHOAL_TOKEN", token.c_str(), 1);
  const Access access = with_environment({.listen = "127.0.0.2"});
  EXPECT_EQ(access.listen, "127.0.0.2");
  EXPECT_EQ(access.token, token);
  EXPECT_EQ(std::getenv("SHOAL_LISTEN"), nullptr);
  EXPECT_EQ(std::getenv("SHOAL_TOKEN"), nullptr);
}

TEST(Access, TokensAreHiddenWhereverTheyStandInAText) {
  EXPECT_EQ(without_tokens("http://a/t/one/Info and \"http://b/t/two\" or /t/three"),
            "http://a/t/***/Info and \"http://b/t/***\" or /t/***");
}

}  // namespace
}  // namespace shoal::http
