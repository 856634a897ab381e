#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <set>
#include <unordered_map>

#include "pool/fleet.hpp"
#include "pool/tally.hpp"
#include "pool/trace.hpp"
#include "umbridge/calls.hpp"

namespace shoal::pool {

/// What came of a job. Every failure is an error in the protocol's form; a lost server's is a WorkerLost.
/// For a job that ran in a bundle, the status is 200 even with an error, and the times are its even share.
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
  int priority = 0;
  /// Evaluations that share one may go to a server of shoal's as one batch.
  std::shared_ptr<dispatch::Pace> pace;
  std::string client;  ///< For the trace.
  TimePoint arrived = Clock::now();
  Callback done;  ///< Never called from within `submit`.
};

/// One message to a server.
struct Served {
  Server::Id server;
  std::size_t slot;  ///< Among the server's.
  TimePoint start;
  TimePoint end;
  enum Outcome : std::uint8_t { answered, failed, running } outcome;
};

/// Passes the bodies of UM-Bridge calls, unread, to a fleet's servers, in the dispatcher's order.
class Relay final : Fleet::Employer {
 public:
  using Ticket = dispatch::RequestId;
  using Watchers = std::list<std::function<void()>>;

  static constexpr std::size_t remembered = 2048;

  /// The options must be settled. The trace may be nullptr. Throws InputError.
  Relay(http::Loop& loop, PoolOptions options, Trace* trace);

  /// Thread-safe. How many requests could run at once if the pool grew to its maximum.
  std::size_t capacity() const { return capacity_; }
  Ticket new_ticket() { return next_ticket_++; }  ///< Thread-safe. Tickets give the order of arrival.
  /// Why there is no room in the queue for this many more bytes, if there is none. It counts the refusal.
  std::optional<http::Response> refusal(std::size_t bytes);
  /// Nothing starts before `advance`, so that jobs that are queued together can be bundled.
  void enqueue(Ticket ticket, Job job);
  void advance();
  void submit(Ticket ticket, Job job);
  /// Drops a job that still waits, with its callback, and says whether it did. One that runs is not retried.
  bool cancel(Ticket ticket);
  /// The same, but it leaves a job that runs alone, and is not counted as a client's departure.
  bool withdraw(Ticket ticket);
  bool is_waiting(Ticket ticket) const { return dispatcher_.is_waiting(ticket); }
  /// Each is called when a server has come up, before that gets any work. They may enqueue jobs.
  Watchers& watchers() { return watchers_; }

  const PoolOptions& options() const { return options_; }
  Fleet& fleet() { return fleet_; }
  const Fleet& fleet() const { return fleet_; }
  const Tally& tally() const { return tally_; }
  std::size_t waiting() const override { return dispatcher_.waiting(); }
  std::size_t waiting_bytes() const { return dispatcher_.waiting_bytes(); }
  std::size_t slots_up() const { return dispatcher_.slots_up(); }
  std::size_t busy_slots() const { return busy_slots_; }
  /// The last `remembered` messages that have ended, in no order, and then those that have not.
  std::vector<Served> recent(TimePoint now) const;

 private:
  struct Slot {
    Server* server = nullptr;
    std::size_t number = 0;  // Among the server's slots.
    std::unique_ptr<http::Client> client;
    std::unique_ptr<http::Timer> deadline;  // Only with a timeout.
    TimePoint started;
    std::string bundle;
  };
  struct Ended {
    Job::Callback done;
    dispatch::SlotId slot;
    TimePoint started;
    TimePoint finished;
    http::Response response;
  };

  void on_up(Server& server) override;
  void on_down(Server& server) override;
  void on_draining(Server& server) override;
  void on_dismissed(Server& server) override;
  void on_resting(Server& server) override;
  void on_usage(const Server& server) override;
  Clock::duration longest_solve() const override { return longest_solve_; }

  Job take(Ticket ticket);
  void send(dispatch::SlotId id);
  void on_answer(dispatch::SlotId id, http::Answer& answer);
  std::size_t end_jobs(dispatch::SlotId id, http::Response& response, TimePoint now);
  void on_timeout(dispatch::SlotId id);
  void on_silence(dispatch::SlotId id, bool delivered, const std::string& why);
  void lose(dispatch::SlotId id, bool delivered, const std::string& why);
  void release(Slot& slot, TimePoint now);
  void record(dispatch::SlotId id, std::size_t points, TimePoint now, std::string_view outcome);
  http::Response& end(Ticket ticket, dispatch::SlotId slot, TimePoint started, TimePoint finished);
  void fail(Ticket ticket, dispatch::SlotId slot, TimePoint started, const std::string& why);
  void deliver();

  http::Loop& loop_;
  PoolOptions options_;
  Trace* trace_;
  Watchers watchers_;
  dispatch::Dispatcher dispatcher_;
  std::unordered_map<Ticket, Job> jobs_;
  std::set<Ticket> questions_;  // The jobs that are no solves.
  Fleet fleet_;
  std::deque<Slot> slots_;
  std::size_t busy_slots_ = 0;
  // Jobs whose callbacks are due. Entries past the count are kept for their buffers.
  std::deque<Ended> ended_;
  std::size_t ended_count_ = 0;
  std::atomic<std::size_t> capacity_;
  std::atomic<Ticket> next_ticket_ = 0;
  Tally tally_;
  std::vector<Served> served_ = std::vector<Served>(remembered);  // A ring.
  std::size_t served_count_ = 0;
  Clock::duration longest_solve_{};
};

}  // namespace shoal::pool
