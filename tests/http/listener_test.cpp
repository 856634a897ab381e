#include "http/listener.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "core/descriptor.hpp"
#include "http/client.hpp"
#include "support/fixtures.hpp"

namespace shoal::http {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr std::size_t mebibyte = 1 << 20;
constexpr auto patience = 50ms;

std::string header(std::string_view path, std::size_t length) {
  return fmt::format("POST {} HTTP/1.1\r\nContent-Length: {}\r\n\r\n", path, length);
}

/// A small listener and its clients on one thread. It holds /wait, answers /big at length, and echoes the
/// rest.
struct Crowd : ::testing::Test {
  void listen(std::size_t connections, std::size_t bytes, std::chrono::milliseconds waits = patience) {
    const auto handle = [this](const std::shared_ptr<Exchange>& exchange) {
      const Request& request = exchange->request();
      if (request.target == "/wait") return waiting.push_back(exchange);
      exchange->reply({.body = request.target == "/big" ? std::string(32 * mebibyte, 'x') : request.body});
    };
    listener.emplace(loop, 0, handle, Access{}, Capacity{connections, bytes, waits});
  }

  void run_for(std::chrono::milliseconds time) {
    Timer timer(loop);
    timer.after(time, [this] { loop.stop(); });
    loop.run();
  }

  void run_until(const std::function<bool()>& condition) {
    for (int turn = 0; turn < 20'000 && !condition(); ++turn) run_for(1ms);
    ASSERT_TRUE(condition());
  }

  void send(const Descriptor& client, std::string_view text) {
    run_until([&] {
      const ssize_t sent = ::send(client.get(), text.data(), text.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      text.remove_prefix(sent >= 0 ? sent : errno == EAGAIN ? 0 : text.size());
      return text.empty();
    });
  }

  Descriptor connect(std::string_view text) {
    const Address address = Url::loopback(listener.value().port()).addresses.front();
    Descriptor client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const Address::Native native = address.native();
    EXPECT_EQ(::connect(client.get(), &native.any, address.native_size()), 0);
    send(client, text);
    return client;
  }

  static bool has(const Descriptor& client, short events) {
    pollfd wanted{.fd = client.get(), .events = events};
    return poll(&wanted, 1, 0) > 0;
  }

  /// The start of the next reply.
  std::string receive(const Descriptor& client) {
    run_until([&] { return has(client, POLLIN); });
    std::array<char, 512> text{};
    recv(client.get(), text.data(), text.size() - 1, MSG_DONTWAIT);
    return text.data();
  }

  std::string post(std::size_t size) { return receive(connect(header("/", size) + std::string(size, 'x'))); }

  Loop loop;
  std::optional<Listener> listener;
  std::vector<std::shared_ptr<Exchange>> waiting;
};

TEST_F(Crowd, NobodyIsDroppedWhileThereIsRoom) {
  listen(10, mebibyte);
  const Descriptor idle = connect(header("/", 0));
  receive(idle);
  const Descriptor stalled = connect(header("/", 10'000));
  run_for(4 * patience);
  EXPECT_THAT(post(10'000), StartsWith("HTTP/1.1 200"));
  send(idle, header("/", 0));
  send(stalled, std::string(10'000, 'x'));
  EXPECT_THAT(receive(idle), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(receive(stalled), StartsWith("HTTP/1.1 200"));
}

TEST_F(Crowd, IdleAndStalledConnectionsMakeWayButOneThatWaitsForItsReplyNever) {
  listen(4, mebibyte);
  const Descriptor patient = connect(header("/wait", 0));
  std::vector<Descriptor> others;
  for (int round = 0; round < 3; ++round) {
    for (const std::string& text : {header("/", 0), std::string("POST / HT"), header("/", 9)})
      others.push_back(connect(text));
    EXPECT_THAT(post(1), StartsWith("HTTP/1.1 200"));
  }
  EXPECT_TRUE(has(others.front(), POLLRDHUP));
  waiting.at(0)->reply({.body = "at last"});
  EXPECT_THAT(receive(patient), HasSubstr("at last"));
}

TEST_F(Crowd, AByteNowAndThenKeepsNoPlace) {
  listen(1, mebibyte);
  const Descriptor slow = connect(header("/", 100'000));
  const Descriptor next = connect(header("/", 0));
  run_until([&] {
    send(slow, "x");
    return has(next, POLLIN);
  });
  EXPECT_TRUE(has(slow, POLLRDHUP));
}

TEST_F(Crowd, AStalledBodyGivesUpItsMemoryToANewOne) {
  listen(10, mebibyte);
  const Descriptor idle = connect(header("/", 0));
  const Descriptor stalled = connect(header("/", mebibyte * 3 / 4) + std::string(mebibyte / 2, 'x'));
  run_for(1ms);
  run_for(4 * patience);
  EXPECT_THAT(post(mebibyte / 2), StartsWith("HTTP/1.1 200"));
  EXPECT_TRUE(has(stalled, POLLRDHUP));
  EXPECT_FALSE(has(idle, POLLRDHUP));
}

TEST_F(Crowd, AReplyThatIsNotTakenGivesUpItsMemoryToo) {
  listen(10, mebibyte);
  const Descriptor deaf = connect(header("/big", 0));
  run_until([&] { return has(deaf, POLLIN); });
  run_until([&] { return post(mebibyte / 2).starts_with("HTTP/1.1 200"); });
  std::string taken(32 * mebibyte, '\0');
  EXPECT_LT(recv(deaf.get(), taken.data(), taken.size(), MSG_WAITALL), std::ssize(taken));
}

TEST_F(Crowd, WhenWaitingRequestsFillTheMemoryLargeOnesAreRefusedAtOnceAndSmallOnesServed) {
  listen(10, mebibyte);
  const Descriptor patient = connect(header("/wait", mebibyte - 100) + std::string(mebibyte - 100, 'x'));
  run_until([&] { return !waiting.empty(); });
  run_for(2 * patience);
  EXPECT_THAT(receive(connect(header("/", 10'000))), StartsWith("HTTP/1.1 503"));
  const std::string chunked = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffff\r\n";
  EXPECT_THAT(receive(connect(chunked + std::string(10'000, 'x'))), StartsWith("HTTP/1.1 503"));
  EXPECT_THAT(post(1000), StartsWith("HTTP/1.1 200"));
  waiting.front()->reply({});
  EXPECT_THAT(receive(patient), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(post(mebibyte - 100), StartsWith("HTTP/1.1 200"));
}

TEST_F(Crowd, EveryConnectionOfAProcessHasTheSamePeer) {
  listen(10, mebibyte);
  const std::array clients{connect(header("/wait", 0)), connect(header("/wait", 0))};
  run_until([&] { return waiting.size() == 2; });
  for (const auto& exchange : waiting) {
    EXPECT_EQ(exchange->peer(), fmt::format("pid {}", getpid()));
    EXPECT_EQ(exchange->admission(), Admission::owner);
  }
}

TEST_F(Crowd, TheClientTriesTheNextAddressAndCarriesMoreThanTheKernelBuffers) {
  listen(10, 100 * mebibyte, 10s);
  Url url = Url::loopback(listener.value().port());
  url.addresses.insert(url.addresses.begin(), {Address::of_path("/nonexistent/socket"),
                                               Url::loopback(free_port()).addresses.front()});
  Client client(loop, url);
  std::string body;
  for (int i = 0; body.size() < 20 * mebibyte; ++i) body += std::to_string(i);
  for (int round = 0; round < 2; ++round) {
    client.send("POST", "/", body, [&](const Answer& answer) {
      EXPECT_EQ(answer.cause, "");
      EXPECT_TRUE(answer.response.body == body);
      loop.stop();
    });
    loop.run();
  }
}

TEST_F(Crowd, TheClientLabelsItsBodiesForAllButAServerThatHasSaidItIsAiohttp) {
  listener.emplace(loop, 0, [](const std::shared_ptr<Exchange>& exchange) {
    const Request& request = exchange->request();
    Response response{.body = std::string(request.headers.find("Content-Type").value_or("none"))};
    response.headers.add("Server", request.body);
    exchange->reply(std::move(response));
  });
  const auto labels_for = [this](std::string_view server) {
    Client client(loop, Url::loopback(listener.value().port()));
    std::string labels;
    for (int round = 0; round < 2; ++round) {
      client.send("POST", "/", server, [&](const Answer& answer) {
        labels += answer.response.body + " ";
        loop.stop();
      });
      loop.run();
    }
    return labels;
  };
  EXPECT_EQ(labels_for("Python/3.11 aiohttp/3.8.4"), "application/json none ");
  EXPECT_EQ(labels_for("uvicorn"), "application/json application/json ");
}

}  // namespace
}  // namespace shoal::http
