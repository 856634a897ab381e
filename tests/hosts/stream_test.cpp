#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <future>

#include "hosts/script.hpp"
#include "hosts/transfer.hpp"
#include "support/fixtures.hpp"

namespace shoal::hosts {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string through(Host& host, const std::string& script, const std::vector<std::string>& pieces) {
  std::string output;
  std::size_t next = 0;
  host.stream(script,
              {[&] { return next < pieces.size() ? pieces[next++] : ""; },
               [&](std::string_view piece) { output += piece; }},
              60s);
  return output;
}

TEST(Stream, AnyBytesComeBackHoweverTheyAreCut) {
  const auto host = make_host("");
  EXPECT_TRUE(rc::check([&](std::vector<std::string> pieces) {
    pieces.resize(std::min<std::size_t>(pieces.size(), 3));
    std::string whole;
    for (std::string& piece : pieces) whole += piece += '\0';
    RC_ASSERT(through(*host, "exec cat", pieces) == whole);
  }));
}

TEST(Stream, LargeOnesRunTogetherAndDoNotMix) {
  const auto host = make_host("");
  std::vector<std::future<bool>> intact;
  for (const char byte : {'\0', '\n', '\xff'}) {
    intact.push_back(std::async(std::launch::async, [&host, byte] {
      return through(*host, "cat", {3, std::string(500'000, byte)}) == std::string(1'500'000, byte);
    }));
  }
  for (auto& each : intact) EXPECT_TRUE(each.get());
}

TEST(Stream, InputThatAScriptLeavesUnreadHarmsNoOtherCall) {
  const auto host = make_host("");
  EXPECT_EQ(through(*host, "head -c 2", {std::string(1'000'000, 'a')}), "aa");
  EXPECT_EQ(host->output_of("echo next"), "next\n");
}

TEST(Stream, WhatEitherEndThrowsComesOutOfTheCall) {
  const auto host = make_host("");
  EXPECT_THROW(host->stream("cat", {.input = []() -> std::string { throw InputError("no"); }}, 60s),
               InputError);
  EXPECT_THROW(host->stream("echo", {.output = [](std::string_view) { throw InputError("no"); }}, 60s),
               InputError);
  EXPECT_EQ(host->output_of("echo next"), "next\n");
}

TEST(Stream, OneThatIsCutShortBringsNoStrayBytesAndSparesTheWill) {
  const testing::TemporaryFolder folder;
  const std::string cd = "cd " + word(folder.path().string()) + "; ";
  const auto host = make_host("");
  host->leave_will(cd + "until [[ -e done ]]; do sleep 0.01; done; tr -d a <got | wc -c");
  auto endless = std::async(std::launch::async, [&] {
    host->stream(cd + "sleep 0.1; : >begun; sleep 0.3; cat >got; : >done",
                 {.input = [] { return std::string(3'000'000, 'a'); }}, 60s);
  });
  while (!exists(folder.path() / "begun")) std::this_thread::sleep_for(5ms);
  EXPECT_EQ(host->close(60s).value().output, "0\n");
  endless.wait();
}

TEST(Transfer, AFolderGoesThereAndBack) {
  const testing::TemporaryFolder folder;
  const auto host = make_host("", Prompts::never);
  const std::string cd = "cd " + word(folder.path().string()) + " && ";
  host->output_of(cd + "mkdir a b c && head -c 700000 /dev/urandom >a/noise");
  EXPECT_EQ(upload(*host, cd + "tar -C a -cf - noise", cd + "tar -C b -xvf -"), "noise\n");
  EXPECT_EQ(download(*host, cd + "tar -C b -cf - noise", cd + "tar -C c -xvf -"), "noise\n");
  EXPECT_EQ(host->run(cd + "cmp a/noise c/noise", 60s).status, 0);
}

TEST(Transfer, AFailureAtEitherEndIsToldInItsOwnWords) {
  const auto host = make_host("");
  const char* const fail = "echo disk full >&2; exit 1";
  const char* const much = "head -c 1000000 /dev/zero";
  for (const auto transfer : {upload, download}) {
    EXPECT_THAT([&] { transfer(*host, much, fail); }, ThrowsMessage<Error>(HasSubstr("disk full")));
    EXPECT_THAT([&] { transfer(*host, fail, "cat"); }, ThrowsMessage<Error>(HasSubstr("disk full")));
  }
}

}  // namespace
}  // namespace shoal::hosts
