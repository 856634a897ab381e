#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <atomic>
#include <barrier>
#include <fstream>
#include <thread>

#include "api/marker.hpp"
#include "api/routes.hpp"
#include "core/printable.hpp"
#include "support/fixtures.hpp"

namespace shoal::api {
namespace {

TEST(Routes, AnyNameReachesItsRouteUnchanged) {
  EXPECT_TRUE(rc::check([] {
    const auto name = *rc::gen::nonEmpty<std::string>();
    for (const Route& route : routes()) {
      Json::Object request;
      for (const char* key : {"name", "id", "watch", "path", "kind", "evaluator"})
        request.emplace_back(key, name);
      const http::Request message = encode(route, request);
      RC_ASSERT(route_of(message).name == route.name);
      const Json decoded = decode(route, message);
      for (const auto& [key, value] : request) RC_ASSERT(decoded.at(key).string() == name);
    }
  }));
}

TEST(Routes, OnlyGetIsOpenToReaders) {
  for (const Route& route : routes()) {
    EXPECT_TRUE(route.method == "GET" || route.privilege != Privilege::read) << route.name;
  }
}

TEST(Printable, NoControlCharacterIsLeftAndJsonKeepsItsValue) {
  const auto piece =
      rc::gen::element<std::string>("a", "é", "Û", "\x1b", "\r", "\n", "\x7f", "\xc2\x9b", "\\");
  EXPECT_TRUE(rc::check([&] {
    std::string text;
    for (const std::string& each : *rc::gen::container<std::vector<std::string>>(piece)) text += each;
    const std::string shown = printable_line(text);
    RC_ASSERT(shown.find_first_of("\x1b\r\n\x7f") == shown.npos);
    RC_ASSERT(shown.find("\xc2\x9b") == shown.npos);
    RC_ASSERT(Json::parse(printable(Json(text).dump())).string() == text);
  }));
}

TEST(Claim, OneOfManySucceedsADeadOwner) {
  const testing::TemporaryFolder folder;
  const std::filesystem::path markers = private_folder(folder.path()) / "marker";
  constexpr int rivals = 6;
  for (int round = 0; round < 50; ++round) {
    create_directories(markers);
    std::ofstream(markers / "torn.json").close();
    std::atomic<int> owners = 0;
    std::barrier together(rivals);
    std::vector<std::jthread> threads(rivals);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        Claim claim(folder.path(), 1, "token", true);
        together.arrive_and_wait();
        const bool taken = claim.take();
        owners += taken ? 1 : 0;
        together.arrive_and_wait();
        EXPECT_NE(claim.is_lost(), taken);
      });
    }
    threads.clear();
    ASSERT_EQ(owners, 1);
    ASSERT_FALSE(find_owner(folder.path()));
  }
}

}  // namespace
}  // namespace shoal::api
