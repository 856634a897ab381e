#pragma once

#include "dispatch/recovery.hpp"
#include "http/client.hpp"
#include "pool/launcher.hpp"

namespace shoal::pool {

/// Keeps one server alive: launches it, waits until it answers /Info, and replaces it when it fails.
class Supervisor {
 public:
  struct Events {
    std::function<void(std::size_t slots)> on_up;  ///< Also after a `recheck` that it passes.
    std::function<void()> on_down;                 ///< Also after each start that fails.
    std::function<void(const std::string&)> notify;
  };

  Supervisor(http::Loop& loop, Launcher launcher, Events events);

  /// The events come from the loop.
  void start();
  /// A connection to the server broke. Finds out whether it still lives.
  void recheck();
  void on_work_done() { recovery_.on_work_done(); }
  /// Begins to end the server, which the destructor waits for.
  void stop();

  const std::string& name() const { return launcher_.name; }
  bool runs_already() const { return !launcher_.start_timeout; }
  bool up() const { return up_; }
  bool given_up() const { return recovery_.given_up(); }
  const http::Url& url() const { return url_; }
  /// Why it last went down or did not start, with its last output. Empty if it never has.
  const std::string& failure() const { return failure_; }
  /// Its last output under a heading, to end a message with; or nothing.
  std::string last_words(std::size_t lines);

 private:
  void launch();
  void await_answer(std::optional<std::chrono::seconds> start_timeout);
  void probe();
  void on_probe(const http::Answer& answer);
  void fail(const std::string& what);

  http::Loop& loop_;
  Launcher launcher_;
  Events events_;
  dispatch::Recovery recovery_;
  std::unique_ptr<Launch> launch_;
  http::Url url_;
  bool up_ = false;
  std::string failure_;

  std::optional<http::Client> probe_;  // Present while an answer is awaited.
  TimePoint probing_since_;
  bool may_be_starting_ = false;
  http::Timer next_step_;
  http::Timer deadline_;
  http::Timer reminder_;
};

}  // namespace shoal::pool
