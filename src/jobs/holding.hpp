#pragma once

#include <set>

#include "core/evaluator.hpp"
#include "jobs/plan.hpp"

namespace shoal::jobs {

/// What is known of one job on a host.
struct Tracked {
  enum class State {
    unstarted,
    running,
    stopped,   ///< Nothing of it runs any more. Its directory tells whether it has a result.
    recalled,  ///< It has not run, and cannot.
  };

  const Job* job = nullptr;
  State state = State::unstarted;
  std::string lane;
  double started_at = 0;
  TimePoint seen_at;         ///< When it was first known to run.
  bool opened_lane = false;  ///< So it had the whole of an allocation's time.
  bool announced = false;
  bool withdrawn = false;
  bool told_to_stop = false;
  std::string fault;      ///< Why it stopped, in case it has no result.
  bool is_final = false;  ///< Another try would meet the same fault.
  int failed_collections = 0;

  bool is_out() const { return state == State::unstarted || state == State::running; }
  /// For good, and without having run.
  void fail(std::string why);
};

/// What a host says on letting no further job of a batch start.
struct Seal {
  bool is_over = false;  ///< No lane is at work on it either.
  std::set<std::string, std::less<>> claimed;
};

/// A batch on a host. No I/O.
struct Holding {
  enum class Stage {
    sending,
    unsure,  ///< After a restart or a failure, only the host knows whether it was handed over.
    out,
    over,
  };

  Holding(Batch taken, Stage first);

  /// Takes the journal from `journal_bytes` on. Returns whether there was news.
  bool read_journal(std::string_view text, TimePoint now);
  /// Jobs that had started stop with this fault, if the batch is over.
  void apply(const Seal& seal, const std::string& fault);
  std::size_t count(Tracked::State state) const;
  void add_to(Load& load, TimePoint now) const;
  /// The last `most` of those that have not started.
  std::vector<std::string> last_unstarted(std::size_t most) const;

  const std::shared_ptr<const Batch> batch;
  Stage stage;
  std::map<std::string, Tracked, std::less<>> jobs;  ///< Those not yet reported on.
  std::string scheduler_job;
  std::size_t journal_bytes = 0;
  bool has_started = false;
  bool met_full_disk = false;  ///< And nothing has started since.
};

using Holdings = std::map<std::string, Holding, std::less<>>;

}  // namespace shoal::jobs
