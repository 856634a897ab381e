#pragma once

#include <functional>
#include <mutex>
#include <shared_mutex>

#include "campaign/records.hpp"
#include "jobs/model_runner.hpp"

namespace shoal::campaign {

class HostLedger;
class Workspace;

/// A runner for each host of a workspace. Thread-safe.
class Crew {
 public:
  using RunnerMaker = std::function<decltype(jobs::make_runner)>;

  /// Without `start_pool`, the runs of UM-Bridge models only wait.
  Crew(Workspace& workspace, RunnerMaker make_runner, jobs::PoolStarter start_pool);
  ~Crew();

  /// Replaces the runners of hosts that have changed. It waits for them, so call it outside any Change.
  void follow_catalog();
  void dismiss();

  void wake();
  void withdraw(Key host, const std::vector<std::string>& jobs);
  std::string peek(Key host, const Id& job, const std::string& file, std::size_t most_bytes);
  jobs::Edition inspect(Key host, const jobs::Program& program);
  std::vector<std::string> troubles();

 private:
  struct Station;

  void keep_only(const std::vector<Host>& hosts);

  Workspace& workspace_;
  const RunnerMaker make_runner_;
  const jobs::PoolStarter start_pool_;
  std::shared_mutex staffing_;  // Held while runners come and go, which may wait for them.
  std::mutex mutex_;            // Never held while waiting, since runners take it.
  std::map<Key, std::unique_ptr<Station>> stations_;
};

}  // namespace shoal::campaign
