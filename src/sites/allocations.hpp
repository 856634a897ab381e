#pragma once

#include <future>
#include <set>

#include "sites/allocation.hpp"
#include "sites/errand.hpp"

namespace shoal::sites {

/// The jobs of one pool. It decides when to submit, poll, cancel and read reports, for all jobs at once, and
/// has that done off the loop. Files and scheduler get an errand each, so a slow scheduler stops no pulse.
class Allocations : public std::enable_shared_from_this<Allocations> {
 public:
  Allocations(http::Loop& loop, const SiteOptions& options, Notify notify);
  /// Cancels all jobs, and waits some seconds for that.
  ~Allocations();

  /// It is submitted shortly, in one array with the others that are requested by then.
  std::shared_ptr<Allocation> request();
  /// An allocation was released, or should run another life.
  void on_change();
  /// For an error that is being passed on, so it holds up the loop. It gives nothing if the host is slow, or
  /// if errors come too fast.
  std::string end_of_log(const std::string& path);

 private:
  using Batch = std::vector<std::shared_ptr<Allocation>>;

  void step();
  void step_by(TimePoint time);
  Errand::Sequel then(std::function<void()> sequel);
  void sweep();
  void tell_trouble(bool& troubled, const std::string& trouble);

  void submit();
  void on_submitted(const Batch& batch, const std::vector<hosts::JobId>& jobs);
  void on_not_submitted(std::size_t first_seat, const Batch& batch, const std::string& words, bool unknown);
  void slow_submissions();

  void poll();
  void poll_soon();
  void on_states(const hosts::JobStates& states, TimePoint asked);
  void cancel();

  void exchange();
  void on_mail(const std::map<std::size_t, Mail>& mail);
  Clock::duration exchange_interval() const;

  Cluster cluster_;
  Notify notify_;

  Batch requested_;
  std::map<std::size_t, std::shared_ptr<Allocation>> seated_;
  std::size_t seats_ = 0;
  std::vector<hosts::JobId> unwanted_;
  bool has_submitted_ = false;

  TimePoint submit_at_;
  Clock::duration submit_pause_;
  TimePoint polled_at_;
  Clock::duration poll_pause_;
  TimePoint cancel_at_;
  TimePoint exchanged_at_;
  TimePoint changed_at_;
  TimePoint read_log_at_;

  bool scheduler_troubled_ = false;
  bool files_troubled_ = false;
  std::set<std::string> told_reasons_;

  std::optional<TimePoint> step_at_;
  http::Timer timer_;
  std::future<std::string> log_reading_;
  Errand scheduler_errand_;  // Last, so that their threads end before the rest is destroyed.
  Errand files_errand_;
};

}  // namespace shoal::sites
