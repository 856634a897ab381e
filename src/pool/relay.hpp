#pragma once

#include <atomic>
#include <deque>
#include <unordered_map>

#include "dispatch/dispatcher.hpp"
#include "pool/pool.hpp"
#include "pool/supervisor.hpp"
#include "umbridge/calls.hpp"

namespace shoal::pool {

/// What came of a job. Every failure is an error in the protocol's form; a lost server's is a WorkerLost.
struct Reply {
  http::Response& response;
  dispatch::SlotId slot;  ///< 0 if the job never ran.
  TimePoint started;
  TimePoint finished;
};

struct Job {
  using Callback = std::function<void(Reply&)>;

  umbridge::Call call;
  std::string_view body;  ///< Must stay valid as long as the callback exists.
  int priority;
  Callback done;
};

/// Passes the bodies of UM-Bridge calls, unread, to supervised servers, in the dispatcher's order.
class Relay {
 public:
  using Ticket = dispatch::RequestId;

  Relay(http::Loop& loop, const PoolOptions& options);
  ~Relay();

  /// Runs the loop until the pool can be used. See `start_pool`.
  void start();

  std::size_t slots() const { return slot_count_; }  ///< Thread-safe. It counts those that are down.
  Ticket new_ticket() { return next_ticket_++; }     ///< Thread-safe. Tickets give the order of arrival.
  void submit(Ticket ticket, Job job);
  /// Drops a job that still waits, with its callback.
  void cancel(Ticket ticket);

 private:
  struct Server {
    std::unique_ptr<Supervisor> supervisor;
    std::vector<dispatch::SlotId> slots;
  };
  struct Slot {
    std::size_t server;
    std::unique_ptr<http::Client> client;
  };
  struct Answered {
    dispatch::Assignment assignment;
    TimePoint finished;
    http::Response response;
  };

  void add_server(Launcher launcher);
  void add_slot(std::size_t server);
  void on_server_up(std::size_t server, std::size_t slots);
  void on_server_down(std::size_t server);
  void check_start();

  void advance(TimePoint now);
  void send(http::Client& client, Ticket ticket, http::Client::Callback done);
  void on_answer(dispatch::SlotId slot, http::Answer& answer);
  void deliver_answers();
  void lose(dispatch::SlotId slot, bool delivered, const std::string& why);
  void ask_aside();
  void finish(Ticket ticket, Reply reply);
  void fail(Ticket ticket, dispatch::SlotId slot, TimePoint started, const std::string& why);

  http::Loop& loop_;
  std::function<void(const std::string&)> notify_;
  dispatch::Dispatcher dispatcher_;
  std::unordered_map<Ticket, Job> jobs_;
  std::vector<Server> servers_;
  std::vector<Slot> slots_;
  std::vector<Answered> answered_;  // Entries past the count are kept for their buffers.
  std::size_t answered_count_ = 0;
  std::atomic<std::size_t> slot_count_ = 0;
  std::atomic<Ticket> next_ticket_ = 0;
  bool starting_ = false;
  std::optional<std::string> start_failure_;
  bool hopeless_ = false;  // Every server is given up.

  // Questions about a model that found no idle slot, and the one now being put to a busy server.
  std::deque<Ticket> questions_;
  std::optional<http::Client> aside_;
  Ticket aside_ticket_ = 0;
  std::size_t aside_server_ = 0;
};

}  // namespace shoal::pool
