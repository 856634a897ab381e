#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "core/evaluator.hpp"
#include "study/simulator_table.hpp"

namespace shoal::study {

/// Orders runs of one simulator from the workspace's owner, and hears of each as it ends. One thread sends
/// all that has gathered, and another waits for results. Both outlast the owner. Thread-safe.
class SimulatorRuns {
 public:
  struct Ended {
    /// As POST /api/evaluators/{evaluator}/await gives it, and for a failed run with its `stderr`.
    /// If the owner is out of reach, its `status` is "lost".
    const Json& run;
    std::size_t slot;
  };
  using Callback = std::function<void(const Ended&)>;

  /// `order` has the simulator, and where and how it is to run. Throws InputError.
  SimulatorRuns(const ConnectToOwner& connect, Json::Object order);
  /// Cancels the runs that are left. During an exception, those that have begun go on, for a study that
  /// resumes.
  ~SimulatorRuns();

  /// Its `slots`, `parameter_definitions` and `identity`.
  const Json& description() const { return description_; }
  /// Looks at the host again, for a file that the simulator names and that is no longer as described.
  std::optional<std::string> changed_file() const;
  /// The `key`, `seed` and perhaps `parameters` of each run whose key begins so.
  Json ordered_runs(const std::string& prefix, bool with_points) const {
    return connect_()("ordered_runs", {{"prefix", prefix}, {"points", with_points}}).at("runs");
  }
  /// `run` has a `key`, `parameters` and perhaps a `seed`.
  Evaluator::Ticket submit(Json::Object run, int priority, Callback done);
  void cancel(Evaluator::Ticket ticket);

 private:
  using Ticket = Evaluator::Ticket;
  struct Entry {
    Json run;
    int priority;
    std::size_t bytes;
    Callback done;
  };

  bool has_room() const;
  void send(const OwnerCall& owner);
  void receive(const OwnerCall& owner);
  void reopen(const OwnerCall& owner);
  /// The owner no longer knows this evaluator, so all that was sent must be sent again.
  void forget(const std::string& evaluator);
  void deliver(const OwnerCall& owner, const Json& reply);
  void fail_all(const std::string& cause);

  const ConnectToOwner connect_;
  const Json::Object order_;
  Json description_;
  std::size_t slots_ = 1;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string evaluator_;  // The owner's name for us. Empty once it has forgotten us.
  std::map<Ticket, Entry> entries_;
  std::set<std::pair<int, Ticket>> unsent_;  // By negated priority.
  std::vector<Ticket> dropped_;
  Ticket next_ticket_ = 0;
  std::size_t next_slot_ = 0;
  Json troubles_ = Json::Array{};
  const char* closing_ = nullptr;
  std::thread sender_, receiver_;
};

}  // namespace shoal::study
