#pragma once

#include <condition_variable>
#include <future>
#include <list>
#include <thread>

#include "campaign/records.hpp"
#include "jobs/edition.hpp"

namespace shoal::campaign {

class Change;
class Workspace;

/// A simulator's files as a host showed them. They stood so from `edition.changed_at` until `at`.
struct Sighting {
  jobs::Edition edition;
  double at = 0;

  /// Oldest first, and without their versions.
  static std::vector<Sighting> load(Change& change, Key simulator, const std::string& host);
  void save(Change& change, Key simulator, const std::string& host) const;
};

/// Notes the checksums of a simulator's files as its runs go out, on a thread that no run waits for. All
/// members are thread-safe.
class Witness {
 public:
  explicit Witness(Workspace& workspace) : workspace_(workspace) {}
  ~Witness() { stop(); }

  void runs_go_out(const Host& host, const Executable& simulator);
  /// Another machine is not asked before it has answered its runner.
  void has_answered(Key host);
  /// Empty if the host does not tell, or not in time.
  std::optional<Sighting> look(Key host, const jobs::Program& program, std::chrono::seconds patience);
  /// Waits for the looks that have begun.
  void stop();

 private:
  struct Errand {
    std::string host;
    jobs::Program program;
    bool is_due = false;
  };

  std::optional<Sighting> sight(Key host, const jobs::Program& program);
  void work();

  Workspace& workspace_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_stopping_ = false;
  std::map<std::pair<Key, Key>, Errand> errands_;  // By host and simulator.
  std::list<std::future<std::optional<Sighting>>> overdue_;
  std::thread thread_;
};

}  // namespace shoal::campaign
