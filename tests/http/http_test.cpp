#include <fmt/format.h>
#include <rapidcheck.h>

#include "http/parser.hpp"
#include "http/url.hpp"
#include "support/fixtures.hpp"

namespace shoal::http {
namespace {

using testing::refuses_with;

/// Offers the text in pieces as a socket would, and stops at the first verdict.
template <class Message, class NextSize>
Progress feed_in_pieces(Parser<Message>& parser, std::string_view text, NextSize next_size) {
  std::string_view unread = text.substr(0, 0);
  Progress progress = Progress::incomplete;
  while (progress == Progress::incomplete && unread.end() != text.end()) {
    unread = text.substr(unread.begin() - text.begin(), unread.size() + next_size());
    progress = parser.feed(unread);
    if (progress == Progress::header_done) progress = parser.feed(unread);
  }
  return progress;
}

Progress verdict_on(const std::string& text) {
  Request request;
  Parser parser(request);
  return feed_in_pieces(parser, text, [] { return 1000; });
}

TEST(Parser, ReadsTheSameRequestHoweverItIsCutOrChunked) {
  EXPECT_TRUE(rc::check([](const std::vector<std::string>& parts) {
    std::string body;
    std::string chunks;
    for (const std::string& part : parts) {
      body += part;
      if (!part.empty()) chunks += fmt::format("{:x}\r\n{}\r\n", part.size(), part);
    }
    Request request;
    Parser parser(request);
    for (const std::string& framed : {fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body),
                                      fmt::format("Transfer-Encoding: chunked\r\n\r\n{}0\r\n\r\n", chunks)}) {
      const std::string text = "POST /Evaluate HTTP/1.1\r\nuser-AGENT:  a: b \r\n" + framed;
      RC_ASSERT(feed_in_pieces(parser, text, [] { return *rc::gen::inRange(1, 60); }) == Progress::complete);
      RC_ASSERT(request.target == "/Evaluate");
      RC_ASSERT(request.body == body);
      RC_ASSERT((request.headers.find("User-Agent") == "a: b"));
      RC_ASSERT(!request.headers.find("User"));
    }
  }));
}

TEST(Parser, RefusesWhatIsOverItsLimitsOrIsNoHttp) {
  const std::string start = "POST / HTTP/1.1\r\n";
  std::string many_fields = start;
  while (many_fields.size() < 2 * max_header_bytes) many_fields += "A: b\r\n";
  EXPECT_EQ(verdict_on(many_fields + "\r\n"), Progress::header_too_large);
  EXPECT_EQ(verdict_on(start + "A: " + std::string(max_header_bytes, 'b')), Progress::header_too_large);
  // Later versions of Beast refuse a chunk's long line themselves, as malformed.
  const Progress long_line =
      verdict_on(start + "Transfer-Encoding: chunked\r\n\r\n1;" + std::string(max_header_bytes, 'b'));
  EXPECT_TRUE(long_line == Progress::header_too_large || long_line == Progress::malformed);
  EXPECT_EQ(verdict_on(start + fmt::format("Content-Length: {}\r\n\r\n", max_body_bytes + 1)),
            Progress::body_too_large);
  EXPECT_EQ(verdict_on(start + fmt::format("Transfer-Encoding: chunked\r\n\r\n{:x}\r\n", max_body_bytes + 1)),
            Progress::body_too_large);
  EXPECT_EQ(verdict_on("hello there\r\n\r\n"), Progress::malformed);
}

TEST(Parser, ClosingEndsAReplyOnlyIfItStatedNoLength) {
  for (const bool stated : {false, true}) {
    Response response;
    Parser parser(response);
    const std::string text =
        fmt::format("HTTP/1.0 500 Oops\r\n{}\r\nabc", stated ? "Content-Length: 9\r\n" : "");
    EXPECT_EQ(feed_in_pieces(parser, text, [] { return 5; }), Progress::incomplete);
    EXPECT_EQ(parser.finish(), !stated);
    EXPECT_EQ(response.status, 500);
    EXPECT_EQ(response.body, "abc");
  }
}

TEST(Url, SplitsIntoAuthorityAndPrefix) {
  const Url url = Url::resolve("HTTP://127.0.0.1:4242/t/abc//");
  EXPECT_EQ(url.authority, "127.0.0.1:4242");
  EXPECT_EQ(url.prefix, "/t/abc");
  EXPECT_EQ(Url::resolve("http://[::1]:1/").addresses.at(0).family(), AF_INET6);
}

TEST(Url, RefusesWhatItCannotReachOrWouldBreakAHeader) {
  for (const char* text : {"localhost:4242", "https://localhost", "http://localhost/a\r\nB: c"}) {
    EXPECT_THAT([&] { Url::resolve(text); }, refuses_with("is no URL of the form"));
  }
  EXPECT_THAT([] { Url::resolve("http://localhost:65536"); }, refuses_with("no port number"));
}

}  // namespace
}  // namespace shoal::http
