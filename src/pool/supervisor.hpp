#pragma once

#include "dispatch/recovery.hpp"
#include "http/client.hpp"
#include "sites/launcher.hpp"

namespace shoal::pool {

/// What a server says of itself in its reply to /Info.
struct Offer {
  std::vector<std::string> models;
  std::size_t slots = 1;
  std::size_t largest_batch = 0;
  std::string balancer_id;  ///< Empty unless it is a shoal balancer.
};

/// In its reply to /Info, a balancer tells itself from others by this header.
constexpr std::string_view balancer_id_header = "Shoal-Balancer";

struct Usage {
  double cpu_seconds = 0;  ///< Summed over its restarts.
  std::size_t resident_bytes = 0;
  std::size_t peak_resident_bytes = 0;
};

/// Keeps one server alive: launches it, waits until it answers /Info, and replaces it when it fails.
class Supervisor {
 public:
  struct Events {
    std::function<void()> on_up;    ///< Also after a `recheck` that it passes.
    std::function<void()> on_down;  ///< Also after each start that fails.
    std::function<void()> on_usage;
    std::function<void(const std::string&)> notify;
  };

  Supervisor(http::Loop& loop, sites::Launcher launcher, Events events);

  /// The events come from the loop.
  void start();
  /// A connection to the server broke. Finds out whether it still lives.
  void recheck();
  /// Looks whether an idle server still listens. Silence is no fault here: it may be busy for somebody else.
  void glance();
  void on_work_done() { recovery_.on_work_done(); }
  /// Takes the server for lost, and replaces it. `what` is as in "exited with status 1".
  void fail(const std::string& what) { go_down(what, false); }
  /// Begins to end the server, which the destructor waits for.
  void stop();
  bool gone() const { return !launch_ || launch_->gone(); }

  const std::string& name() const { return launcher_.name; }
  bool runs_already() const { return !launcher_.start_timeout; }
  bool up() const { return up_; }
  bool given_up() const { return recovery_.given_up(); }
  bool refused() const { return refused_; }  ///< Whether its last failure was a scheduler's refusal.
  const Offer& offer() const { return offer_; }
  const std::optional<Usage>& usage() const { return usage_; }
  std::string place() const { return launch_ ? launch_->place() : ""; }
  /// When its allocation ends, if that is known, and since when it has been.
  TimePoint began() const { return began_; }
  std::optional<TimePoint> expiry() const { return expiry_; }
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
  void on_expiring(TimePoint end);
  void remind_unless_answered(const std::string& awaited);
  std::string why_unheard() const;
  void go_down(std::string what, bool refused);
  void record_usage(double cpu_seconds, std::size_t resident_bytes);

  http::Loop& loop_;
  sites::Launcher launcher_;
  Events events_;
  dispatch::Recovery recovery_;
  std::unique_ptr<sites::Launch> launch_;
  http::Url url_;
  bool up_ = false;
  bool refused_ = false;
  std::string failure_;
  Offer offer_;
  TimePoint began_;
  std::optional<TimePoint> expiry_;
  std::optional<Usage> usage_;
  double earlier_cpu_seconds_ = 0;

  std::optional<http::Client> probe_;  // Present while an answer is awaited.
  std::optional<http::Client> glance_;
  TimePoint probing_since_;
  bool may_be_starting_ = false;
  http::Timer next_step_;
  http::Timer deadline_;
  http::Timer reminder_;
};

}  // namespace shoal::pool
