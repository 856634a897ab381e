#include <gtest/gtest.h>

#include "http/client.hpp"
#include "http/listener.hpp"

namespace shoal::http {
namespace {

using namespace std::chrono_literals;

/// Streams `pieces` pieces for each request, and then ends or breaks the stream.
struct Streaming : ::testing::Test {
  void send_next(const std::shared_ptr<Exchange>& exchange) {
    if (sent == pieces) return breaks ? exchange->break_stream() : exchange->stream({}, nullptr);
    ++sent;
    exchange->stream(piece, [this, exchange](bool taken) {
      if (taken) return send_next(exchange);
      abandoned = true;
      loop.stop();
    });
  }

  Fault fetch() {
    Fault fault = Fault::none;
    client.fetch(
        "GET", "/", {}, [&](std::string_view part) { received += part.size(); },
        [&](Answer& answer) {
          fault = answer.fault;
          loop.stop();
        });
    loop.run();
    return fault;
  }

  std::string piece = std::string(1 << 20, 'x');
  std::size_t pieces = 3;
  std::size_t sent = 0;
  std::size_t received = 0;
  bool breaks = false;
  bool abandoned = false;
  Loop loop;
  Listener listener{loop, 0, [this](const std::shared_ptr<Exchange>& exchange) {
                      sent = 0;
                      if (exchange->start_stream(200, {})) send_next(exchange);
                    }};
  Client client{loop, Url::loopback(listener.port())};
};

TEST_F(Streaming, ABodyMayPassTheLimitAndTheConnectionServesAgain) {
  pieces = max_body_bytes / piece.size() + 1;
  EXPECT_EQ(fetch(), Fault::none);
  EXPECT_EQ(std::exchange(received, 0), pieces * piece.size());
  pieces = 0;
  EXPECT_EQ(fetch(), Fault::none);
  EXPECT_EQ(received, 0);
}

TEST_F(Streaming, ABodyThatBreaksBetweenPiecesIsAFault) {
  breaks = true;
  EXPECT_EQ(fetch(), Fault::dropped);
  EXPECT_EQ(received, pieces * piece.size());
}

TEST_F(Streaming, TheSenderWaitsForAClientThatDoesNotReadAndLearnsWhenItLeaves) {
  pieces = 1000;
  Loop never_run;
  Client stalled(never_run, Url::loopback(listener.port()));
  stalled.send("GET", "/", {}, [](Answer&) {});
  Timer timer(loop);
  const std::function<void()> leave_once_served = [&] {
    sent > 0 ? timer.after(100ms, [&] { stalled.close(); }) : timer.after(1ms, leave_once_served);
  };
  leave_once_served();
  loop.run();
  EXPECT_TRUE(abandoned);
  EXPECT_LT(sent, 32);
}

}  // namespace
}  // namespace shoal::http
